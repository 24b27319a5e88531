/** The parts of a mail that are indexed as text. */
export const TEXT_FIELDS = [
  'subject',
  'sender',
  'recipients',
  'copied',
  'mid',
  'listid',
  'body',
  'quoted',
  'attachment',
  'file',
  'added',
  'removed',
  'context',
  'func',
  'oldblob',
  'newblob',
  'fixes',
] as const;
export type TextField = (typeof TEXT_FIELDS)[number];
/** A mail's text for each of these fields, in their order. */
export type SearchText = string[];

export const STATES = [
  'new',
  'under-review',
  'changes-requested',
  'accepted',
  'rejected',
  'superseded',
  'not-applicable',
  'deferred',
  'rfc',
  'awaiting-upstream',
] as const;
export type State = (typeof STATES)[number];
export const OPEN_STATES: State[] = ['new', 'under-review', 'changes-requested'];

/** Whom an open series can wait on. */
export const PARTIES = ['review', 'author', 'maintainer'] as const;

export const ORDERS = ['date', 'relevance', 'oldest'] as const;
export type Order = (typeof ORDERS)[number];

export const CHECK_STATES = ['pending', 'success', 'warning', 'fail'] as const;
export type CheckState = (typeof CHECK_STATES)[number];

export const IS_FLAGS = [
  'patch',
  'cover',
  'pull',
  'reply',
  'other',
  'damaged',
  'unreviewed',
  'unsigned',
  'complete',
  'series',
  'open',
  'landed',
  'partly-landed',
  'reverted',
  'conflicting',
  'verified',
  'unverified',
  'suspect',
] as const;
export const HAS_FLAGS = ['diff', 'attachment'] as const;
/** The last two cannot be typed: series-terms.ts writes them. */
export type Flag = (typeof IS_FLAGS)[number] | (typeof HAS_FLAGS)[number] | 'in-open-series' | 'current';

/** Words that must occur next to each other. With `prefix`, the last one may start a longer word. */
export interface Phrase {
  words: string[];
  prefix: boolean;
}

export interface TextTerm extends Phrase {
  type: 'text';
  fields: readonly TextField[];
  /** The text of a plain word, which has no prefix, quotes or star, in a query for the ranked search. */
  plain?: string;
}

/** Matches the latest check of a context. Null stands for any. A star at the end of the context stands for any ending. */
export interface CheckTerm {
  type: 'check';
  context: string | null;
  state: CheckState | null;
}

export type ExactField =
  | 'mid'
  | 'thread'
  | 'list'
  | 'patchid'
  | 'state'
  | 'series-state'
  | 'waiting'
  | 'delegate'
  | 'project'
  | 'person'
  | 'maintainer'
  | 'commit';

export type Query =
  | { type: 'and'; parts: Query[] }
  | { type: 'or'; parts: Query[] }
  | { type: 'not'; part: Query }
  /** Matches the mail that represents each series in which some mail matches `part`. */
  | { type: 'series'; part: Query }
  | TextTerm
  /** Matches the author, or a person named in a trailer such as Reviewed-by. Null stands for any role. */
  | ({ type: 'credit'; role: string | null } & Phrase)
  | CheckTerm
  | { type: 'exact'; field: ExactField; value: string }
  /** Matches values from `from` up to, but not including, `to`. */
  | {
      type: 'range';
      field: 'date' | 'received' | 'active' | 'version';
      from: number | null;
      to: number | null;
    }
  | { type: 'flag'; flag: Flag };

export const EVERYTHING: Query = { type: 'and', parts: [] };

export function allOf(...parts: Query[]): Query {
  return { type: 'and', parts };
}

export function onList(query: Query, list: string | undefined): Query {
  return list === undefined ? query : allOf(query, { type: 'exact', field: 'list', value: list });
}

/** Returns the operands of an AND or an OR, flattening nested ones of the same type. */
export function partsOf(query: Query, type: 'and' | 'or'): Query[] {
  return query.type === type ? query.parts.flatMap((part) => partsOf(part, type)) : [query];
}

/**
 * Simplifies `list:` terms. An unknown list matches nothing, and the archive's only list matches
 * everything.
 */
export function withKnownLists(query: Query, lists: string[]): Query {
  if (query.type === 'and' || query.type === 'or') {
    const parts = partsOf(
      { ...query, parts: query.parts.map((part) => withKnownLists(part, lists)) },
      query.type,
    );
    return parts.length === 1 && parts[0] ? parts[0] : { ...query, parts };
  }
  if (query.type !== 'exact' || query.field !== 'list') return query;
  if (!lists.includes(query.value)) return { type: 'or', parts: [] };
  return lists.length === 1 ? EVERYTHING : query;
}

/** Returns the text terms that are not negated, which are the ones to highlight. */
export function positiveTextTerms(query: Query): TextTerm[] {
  if (query.type === 'and' || query.type === 'or') return query.parts.flatMap(positiveTextTerms);
  if (query.type === 'series') return positiveTextTerms(query.part);
  if (query.type === 'credit') return [{ ...query, type: 'text', fields: ['body'] }];
  return query.type === 'text' ? [query] : [];
}

export class QueryError extends Error {
  /** `position` counts characters from 0. */
  constructor(
    readonly reason: string,
    readonly position: number,
  ) {
    super(`${reason} (at character ${position + 1} of the query)`);
  }
}
