// Selects the mails that match a query, starting from the index that serves it best.
import { sql, type RawBuilder } from 'kysely';
import { allOf, partsOf, type Query } from '../../query/tree.ts';
import type { IdRange, Store, TextQuery } from '../dialect/dialect.ts';
import { isTextOnly, textMatcher, toCondition } from './conditions.ts';

export const isList = (query: Query) => query.type === 'exact' && query.field === 'list';

function holds(query: Query, type: Query['type']): boolean {
  if (query.type === type) return true;
  if ('parts' in query) return query.parts.some((part) => holds(part, type));
  return 'part' in query && holds(query.part, type);
}

/** Divides a query into what the full-text index can answer in one step, and the other terms that must hold. */
export function splitText(query: Query): { text: TextQuery | null; others: Query[] } {
  const [wanted, unwanted, others]: [TextQuery[], TextQuery[], Query[]] = [[], [], []];
  const parts = partsOf(query, 'and');
  if (!parts.some(isTextOnly)) return { text: null, others: parts };
  for (const part of parts) {
    if (isTextOnly(part)) wanted.push(part);
    else if (part.type === 'not' && isTextOnly(part.part)) unwanted.push(part.part);
    else others.push(part);
  }
  const all: TextQuery = { type: 'and', parts: wanted };
  if (unwanted.length === 0) return { text: all, others };
  return { text: { type: 'except', parts: [all, { type: 'or', parts: unwanted }] }, others };
}

/**
 * Whether to search block by block. Without words or a list, the index of dates finds a page at once. A term about
 * series would be worked out anew for each step.
 */
export function isBlockwise(query: Query): boolean {
  return !holds(query, 'series') && (holds(query, 'text') || partsOf(query, 'and').some(isList));
}

interface Selection {
  /** Columns of `messages`. By default only `id` is selected, for which that table is often not needed. */
  columns?: RawBuilder<unknown>;
  /** Whether the ids are so few that walking them is the quickest way. */
  isNarrow?: boolean;
}

/** Selects the mails among `ids` that match. */
export function selectFound({ fullText }: Store, query: Query, ids: IdRange, selection: Selection = {}) {
  const { columns = sql`messages.id`, isNarrow } = selection;
  const { text, others } = splitText(query);
  // A series can match through a mail outside the ids.
  const matches = textMatcher(
    fullText,
    holds(query, 'series') ? {} : { within: ids, isFilter: text !== null },
  );
  const condition = others.length > 0 ? sql`and ${toCondition(allOf(...others), matches)}` : sql``;
  // Adding 0 keeps the planner from walking the table by id when another index would serve.
  const id = isNarrow && !text ? sql`messages.id` : sql`messages.id + 0`;
  const where = sql`${id} between ${ids.first} and ${ids.last} ${condition}`;
  if (!text) return sql`select ${columns} from messages where ${where}`;
  const matching = fullText.matching(text, ids);
  return !selection.columns && others.every(isList)
    ? sql`select ${columns} from ${matching} as messages where ${where}`
    : sql`select ${columns} from ${matching} as matching cross join messages
        where messages.id = matching.id and ${where}`;
}

/** The ids of up to `limit` mails that match, in no order. */
export async function findSome(store: Store, query: Query, ids: IdRange, limit: number): Promise<number[]> {
  const found = sql<{ id: number }>`${selectFound(store, query, ids)} limit ${sql.lit(limit)}`;
  return (await found.execute(store.read)).rows.map(({ id }) => id);
}
