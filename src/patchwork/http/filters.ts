// Reads filters. As in Patchwork, one that is repeated matches any of its values, and a value that names nothing matches nothing.
import { findNumbered, seriesKeyOf } from '../model/ids.ts';
import { findProject } from '../model/projects.ts';
import { findProjectMail, NUMBERED_STATES, type ProjectMailKind, type Filter } from '../model/read.ts';
import { findUser } from '../model/users.ts';
import { normaliseMessageId } from '../../mail/message-id.ts';
import type { State } from '../../query/tree.ts';
import type { Database } from '../../store/schema.ts';
import { fieldError } from './errors.ts';
import { parseId, type Call, type Parameters } from './route.ts';
import { wordsOf } from './paging.ts';

/** Each value of a filter can cost a query. */
const MAX_VALUES = 100;
/** A "+" that was not percent-encoded arrives as a space. */
const TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?)(?:Z|([-+ ]\d\d):?(\d\d)?)?)?$/i;

/** Takes a state's slug, name or number. */
export function parseState(typed: string): State | undefined {
  const slug = typed.trim().toLowerCase().replaceAll(' ', '-');
  return NUMBERED_STATES.find((state, at) => state === slug || String(at + 1) === slug);
}

/** A time without a zone is in UTC. Gives NaN for what is no time. */
export function parseTime(typed: string): number {
  // Scripts that print a time by themselves leave out the zeros, and Patchwork takes that.
  const padded = typed.replace(/(?<=[-T :])\d(?!\d)/gi, '0$&');
  const [, day, time = '00:00', hours = '+00', minutes = '00'] = TIME.exec(padded) ?? [];
  return day ? Date.parse(`${day}T${time}${hours.replace(' ', '+')}:${minutes}`) : NaN;
}

/** Reads `since` and `before`. If either is no time, the span is empty. */
export function spanOf(query: Parameters): Pick<Filter, 'since' | 'before'> {
  const [since, before] = [query.since, query.before].map(
    (values) => values && parseTime(values.at(-1) ?? ''),
  );
  return Number.isNaN(since) || Number.isNaN(before) ? { since: 0, before: 0 } : { since, before };
}

/** Looks up each value of a filter. Gives undefined if the filter is absent. */
export async function resolve<Value>(
  query: Parameters,
  name: string,
  find: (typed: string) => Promise<Value | undefined> | Value | undefined,
): Promise<Value[] | undefined> {
  const typed = [...new Set(query[name])];
  if (typed.length > MAX_VALUES)
    throw fieldError(name, `expected at most ${MAX_VALUES} values, got ${typed.length}`);
  const values: Value[] = [];
  for (const each of typed) {
    const value = await find(each);
    if (value !== undefined) values.push(value);
  }
  return query[name] && values;
}

export async function findSender(db: Database, typed: string) {
  const id = parseId(typed);
  return id === undefined ? typed.toLowerCase() : (await findNumbered(db, 'person', id))?.key;
}

export async function filterOf(db: Database, kind: ProjectMailKind, { root, query }: Call): Promise<Filter> {
  const common = {
    ...spanOf(query),
    words: wordsOf(query),
    lists: await resolve(query, 'project', (typed) => findProject(db, typed)),
    senders: await resolve(query, 'submitter', (typed) => findSender(db, typed)),
  };
  if (kind === 'series') return common;

  const newer = root.version >= 1.2 ? query : {};
  const series = await resolve(query, 'series', (typed) =>
    findProjectMail(db, 'series', parseId(typed) ?? 0),
  );
  const ofMail = {
    ...common,
    series: series?.map(({ row, list }) => ({ id: seriesKeyOf(row), list })),
    messageIds: await resolve(newer, 'msgid', normaliseMessageId),
  };
  if (kind === 'cover') return ofMail;

  const archived = query.archived?.at(-1)?.toLowerCase() ?? '';
  return {
    ...ofMail,
    hashes: await resolve(newer, 'hash', (typed) => typed.toLowerCase()),
    states: await resolve(query, 'state', parseState),
    delegates: await resolve(query, 'delegate', (typed) => findUser(db, typed)),
    archived: ['true', '1'].includes(archived) || (['false', '0'].includes(archived) ? false : undefined),
  };
}
