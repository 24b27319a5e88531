import { expressionBuilder, sql, type Expression, type SqlBool } from 'kysely';
import {
  OPEN_STATES,
  partsOf,
  type ExactField,
  type Flag,
  type Phrase,
  type Query,
} from '../../query/tree.ts';
import { hashStartsWith } from '../landing/commits.ts';
import type { FullText, IdRange, TextQuery } from '../dialect/dialect.ts';
import { addressesOf } from '../read/addresses.ts';
import { APPROVALS, IS_COUNTED } from '../read/credits.ts';
import { isMaintainedBy } from '../reviewers/maintainers.ts';
import type { Schema } from '../schema.ts';
import { selectChecked } from './checks.ts';
import { IS_DAMAGED } from '../bases/respaced.ts';

type Condition = Expression<SqlBool>;

const eb = expressionBuilder<Schema, 'messages'>();

export function isTextOnly(query: Query): query is Query & TextQuery {
  if (query.type === 'and' || query.type === 'or')
    return query.parts.length > 0 && query.parts.every(isTextOnly);
  return query.type === 'text';
}

/** A person can be named in the patch itself, or in a reply to it. */
function credited(where: Condition): Condition {
  return eb.or([
    eb('messages.id', 'in', eb.selectFrom('credits').select('message').where(where)),
    eb('messages.id', 'in', eb.selectFrom('reviews').select('message').where(IS_COUNTED).where(where)),
  ]);
}

function creditCondition(role: string | null, { words, prefix }: Phrase): Condition {
  const pattern = `% ${words.join(' ').replaceAll('_', '!_')}${prefix ? '' : ' '}%`;
  const inRole = role === null ? sql`` : sql`role = ${role} and`;
  return credited(sql<SqlBool>`${inRole} words like ${pattern} escape '!'`);
}

/** Is false where the column is NULL. Otherwise a mail with no value would match neither a condition nor its negation. */
function notNullAnd(column: 'state' | 'patch_id' | 'version' | 'series', condition: Condition): Condition {
  return eb.and([eb(`messages.${column}`, 'is not', null), condition]);
}

function inSeriesWhere(condition: Condition): Condition {
  const series = eb.selectFrom('series_status').select('series_status.series').where(condition);
  return notNullAnd('series', eb('messages.series', 'in', series));
}

const IN_OPEN_SERIES = inSeriesWhere(sql<SqlBool>`waiting_on is not null`);

function landedAs(commit?: Condition): Condition {
  const landings = eb.selectFrom('matches').select('message').where('landed', '=', 1);
  const commits = commit && eb.selectFrom('commits').select('commits.id').where(commit);
  return eb('messages.id', 'in', commits ? landings.where('commit_id', 'in', commits) : landings);
}

/** Case is ignored, and so are quotation marks, which a query cannot hold. `none` stands for nobody. */
function delegatedTo(name: string): Condition {
  const handed = eb.selectFrom('delegates').select('delegates.message_id').where('delegate', 'is not', null);
  if (name.toLowerCase() === 'none') return notNullAnd('state', eb('messages.message_id', 'not in', handed));
  const unquoted = sql`replace(replace(replace(delegate, '"', ''), '“', ''), '”', '')`;
  return eb(
    'messages.message_id',
    'in',
    handed.where(sql<SqlBool>`(${unquoted} = ${name} or lower(${unquoted}) = lower(${name}))`),
  );
}

/** The mails of the project's series, and the replies to them. */
function inProject(name: string): Condition {
  const series = sql`coalesce(messages.series, (select series from messages as discussed where discussed.id = messages.about))`;
  return sql<SqlBool>`exists (select 1 from series_projects where series_projects.series = ${series} and project = ${name})`;
}

function exactCondition(field: ExactField, value: string): Condition {
  switch (field) {
    case 'mid':
      return eb('messages.message_id', '=', value);
    case 'thread':
      return sql<SqlBool>`messages.thread in (select thread from messages as named where named.message_id = ${value})`;
    case 'patchid':
      return notNullAnd('patch_id', eb('messages.patch_id', '=', value));
    case 'state':
      return notNullAnd('state', sql<SqlBool>`messages.state = ${value}`);
    case 'series-state':
      return inSeriesWhere(sql<SqlBool>`series_status.state = ${value}`);
    case 'waiting':
      return inSeriesWhere(sql<SqlBool>`waiting_on = ${value}`);
    case 'list':
      return eb.exists(
        eb
          .selectFrom('message_lists')
          .select('list')
          .whereRef('message', '=', 'messages.id')
          .where('list', '=', value),
      );
    case 'project':
      return inProject(value);
    case 'delegate':
      return delegatedTo(value);
    case 'commit':
      return landedAs(hashStartsWith(value));
    case 'maintainer':
      return isMaintainedBy(value);
    case 'person':
      return eb.or([
        sql<SqlBool>`messages.sender in ${addressesOf(value)}`,
        credited(sql<SqlBool>`email in ${addressesOf(value)}`),
      ]);
  }
}

function flagCondition(flag: Flag): Condition {
  switch (flag) {
    case 'diff':
    case 'attachment':
      return eb(`messages.has_${flag}`, '=', 1);
    case 'damaged':
      return eb(IS_DAMAGED, '=', 1);
    case 'verified':
      return eb.and([
        eb('messages.authenticity', 'is not', null),
        eb('messages.authenticity', '<>', 'suspect'),
      ]);
    case 'unverified':
      return eb('messages.authenticity', 'is', null);
    case 'suspect':
      return eb.and([
        eb('messages.authenticity', 'is not', null),
        eb('messages.authenticity', '=', 'suspect'),
      ]);
    case 'unsigned':
      return eb('messages.unsigned', '=', 1);
    case 'complete':
      return notNullAnd(
        'series',
        eb('messages.series', 'in', eb.selectFrom('series').select('series.id').where('complete', '=', 1)),
      );
    case 'series':
      return notNullAnd('series', eb('messages.series', '=', eb.ref('messages.id')));
    case 'open':
      // A cover whose patches never arrived is new, but there is nothing to review or apply.
      return eb.and([
        notNullAnd('state', eb('messages.state', 'in', OPEN_STATES)),
        eb.or([eb('messages.kind', '<>', 'cover'), IN_OPEN_SERIES]),
      ]);
    case 'in-open-series':
      return IN_OPEN_SERIES;
    case 'current':
      return eb('messages.replaced', '=', 0);
    case 'partly-landed':
      return eb.and([
        IN_OPEN_SERIES,
        eb(
          'messages.series',
          'in',
          eb
            .selectFrom('messages')
            .select('series')
            .where(notNullAnd('series', eb.or([landedAs(), eb('messages.state_reason', '=', 'reported')]))),
        ),
      ]);
    case 'conflicting':
      return eb.and([
        IN_OPEN_SERIES,
        eb('messages.series', 'in', eb.selectFrom('bases').select('bases.series').where('applies', '=', 0)),
      ]);
    case 'landed':
      return landedAs();
    case 'reverted':
      return landedAs(sql<SqlBool>`exists (select 1 from commits as revert where revert.reverts is not null
        and substr(revert.reverts, 1, 7) = substr(commits.hash, 1, 7) and commits.hash like revert.reverts || '%')`);
    case 'unreviewed':
      return eb.and([
        eb('messages.kind', '=', 'patch'),
        eb.not(credited(sql<SqlBool>`role in (${sql.join(APPROVALS)})`)),
      ]);
    case 'patch':
    case 'cover':
    case 'pull':
    case 'reply':
    case 'other':
      return eb('messages.kind', '=', flag);
  }
}

function rangeCondition({ field, from, to }: Query & { type: 'range' }): Condition {
  const column = sql.ref<number>(field === 'active' ? 'last_activity' : `messages.${field}`);
  const inRange = eb.and([
    // A mail with no date lies in no range.
    field === 'date' || field === 'active' ? eb(column, '<>', 0) : eb(column, 'is not', null),
    ...(from === null ? [] : [eb(column, '>=', from)]),
    ...(to === null ? [] : [eb(column, '<', to)]),
  ]);
  return field === 'active' ? inSeriesWhere(inRange) : inRange;
}

/** Turns text into a condition. With `isFilter`, the condition only tests rows that another index has found. */
export function textMatcher(
  fullText: FullText,
  { within, isFilter }: { within?: IdRange; isFilter?: boolean } = {},
) {
  const id = isFilter ? sql`messages.id + 0` : sql`messages.id`;
  return (text: TextQuery): Condition => sql<SqlBool>`${id} in ${fullText.matching(text, within)}`;
}

/** A query as a condition on the `messages` table. Every value in it is a bound parameter. */
export function toCondition(query: Query, matches: ReturnType<typeof textMatcher>): Condition {
  switch (query.type) {
    case 'text':
      return matches(query);
    case 'and':
    case 'or': {
      const parts = partsOf(query, query.type);
      const text = parts.filter(isTextOnly);
      const others = parts.filter((part) => !isTextOnly(part)).map((part) => toCondition(part, matches));
      return eb[query.type]([
        ...(text.length > 0 ? [matches({ type: query.type, parts: text })] : []),
        ...others,
      ]);
    }
    case 'not':
      return sql<SqlBool>`not (${toCondition(query.part, matches)})`;
    case 'series':
      return eb(
        'messages.id',
        'in',
        eb
          .selectFrom('messages')
          .select('series')
          .where(notNullAnd('series', toCondition(query.part, matches)))
          .$castTo<{ series: number }>(),
      );
    case 'credit':
      return creditCondition(query.role, query);
    case 'check':
      return eb('messages.message_id', 'in', selectChecked(query));
    case 'exact':
      return exactCondition(query.field, query.value);
    case 'flag':
      return flagCondition(query.flag);
    case 'range':
      return rangeCondition(query);
  }
}
