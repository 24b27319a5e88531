import { ascending, descending } from 'd3-array';
import { NotFound } from '../../archive/errors.ts';
import type { Position } from '../model/read.ts';
import { fieldError } from './errors.ts';
import { parseId, type Call, type Parameters } from './route.ts';

/** These are Patchwork's own defaults, which clients count on. */
const DEFAULT_PER_PAGE = 30;
const MAX_PER_PAGE = 250;
/** Each word of a search is compared with every name. A whole subject still fits. */
const MAX_WORDS = 60;
/** A longer link could be refused, so the page after an item with such a name goes by its number. */
const MAX_CURSOR_LENGTH = 2000;

export interface Paging {
  limit: number;
  offset: number;
  /** The `next` of the page before. It outranks the offset, which shifts as items come and go. */
  after?: Position;
}

export interface Page<Item> {
  items: Item[];
  /** How many match, on all pages. */
  total: number;
  /** The position of the last item, if more follow. */
  next: Position | null;
}

const invalidPage = () => new NotFound('Invalid page.');

/** A cursor names its offset and order, so that a client which sets another page or order in a link gets that. */
function encodeCursor(offset: number, query: Parameters, position: Position): string {
  return Buffer.from(JSON.stringify([offset, query.order?.at(-1) ?? '', ...position])).toString('base64url');
}

function decodeCursor(offset: number, query: Parameters): Position | undefined {
  const cursor = query.cursor?.at(-1);
  if (!cursor) return undefined;
  const isValue = (value: unknown) =>
    Number.isSafeInteger(value) || (typeof value === 'string' && !value.includes('\0'));
  try {
    const position = (JSON.parse(Buffer.from(cursor, 'base64url').toString()) as Position).slice(2);
    return position.every(isValue) && encodeCursor(offset, query, position) === cursor ? position : undefined;
  } catch {
    return undefined;
  }
}

/** Reads one page through `read`, sets the `Link` header, and returns the items. */
export async function answerPage<Item>(
  { root, query, request, reply }: Call,
  read: (paging: Paging) => Promise<Page<Item>> | Page<Item>,
): Promise<Item[]> {
  const limit = Math.min(parseId(query.per_page?.at(-1)) || DEFAULT_PER_PAGE, MAX_PER_PAGE);
  const lastPage = (total: number) => Math.max(1, Math.ceil(total / limit));
  const typed = query.page?.at(-1) ?? '1';
  const page = typed === 'last' ? lastPage((await read({ limit: 1, offset: 0 })).total) : parseId(typed);
  if (!page || !Number.isSafeInteger(page * limit)) throw invalidPage();
  const offset = (page - 1) * limit;
  const after = decodeCursor(offset, query);
  const { items, total, next } = await read({ limit, offset, after });
  const last = lastPage(total);
  // A page that a link led to still exists when all of its items have gone.
  if (page > last && !after) throw invalidPage();
  const cursor = next && encodeCursor(offset + limit, query, next);

  const url = new URL(request.url, root.archiveUrl);
  const link = (rel: string, number: number) => {
    url.searchParams.set('page', String(number));
    if (rel === 'next' && cursor && cursor.length <= MAX_CURSOR_LENGTH)
      url.searchParams.set('cursor', cursor);
    else url.searchParams.delete('cursor');
    url.searchParams.sort();
    return `<${root.archiveUrl}${url.pathname}${url.search}>; rel="${rel}"`;
  };
  const links = [
    ...(next ? [link('next', page + 1)] : []),
    ...(page > 1 ? [link('prev', page - 1)] : []),
    link('first', 1),
    link('last', last),
  ];
  // Fastify would write the name in lower case, and some clients look for `Link` alone.
  reply.raw.setHeader('Link', links.join(', '));
  return items;
}

export interface Ordering<Field extends string> {
  field: Field;
  isDescending: boolean;
}

/** Reads `order=-date,id`. Like Patchwork, it passes over fields that it does not know. */
export function orderOf<Field extends string>(
  query: Parameters,
  fields: readonly Field[],
): Ordering<Field>[] {
  const terms = (query.order?.at(-1) ?? '').split(',').map((term) => term.trim());
  return [...new Set(terms)].flatMap((term) => {
    const field = fields.find((each) => each === term.replace(/^-/, ''));
    return field ? { field, isDescending: term.startsWith('-') } : [];
  });
}

/** The words of `q`, all of which must occur. */
export function wordsOf(query: Parameters): string[] {
  const words = (query.q?.at(-1) ?? '').split(/[\s,]+/).filter(Boolean);
  if (words.length > MAX_WORDS)
    throw fieldError('q', `expected at most ${MAX_WORDS} words, got ${words.length}`);
  return words;
}

export interface PageRequest {
  query: Parameters;
  paging: Paging;
}

interface Fields<Item> {
  searched: (item: Item) => string[];
  orders: Record<string, (item: Item) => string | number>;
  /** Sorts what the asked order leaves tied, and ties no two items. Without this, the id does. */
  defaultOrder?: (item: Item) => Position;
}

/** Searches, sorts and pages a collection that is small enough to load whole. */
export function pageOf<Item>(
  all: Item[],
  { query, paging }: PageRequest,
  { searched, orders, defaultOrder = (item) => [orders.id?.(item) ?? 0] }: Fields<Item>,
): Page<Item> {
  const words = wordsOf(query).map((word) => word.toLowerCase());
  const matching = all.filter((item) =>
    words.every((word) => searched(item).join('\n').toLowerCase().includes(word)),
  );
  const order = orderOf(query, Object.keys(orders));
  const compare = (a: Position, b: Position) =>
    a.reduce<number>(
      (result, value, at) => result || (order[at]?.isDescending ? descending : ascending)(value, b[at]),
      0,
    );
  const sorted = matching
    .map((item) => ({
      item,
      position: [...order.map(({ field }) => orders[field]?.(item) ?? 0), ...defaultOrder(item)],
    }))
    .sort((a, b) => compare(a.position, b.position));
  const { limit, offset, after } = paging;
  const rest = after ? sorted.filter(({ position }) => compare(position, after) > 0) : sorted.slice(offset);
  return {
    items: rest.slice(0, limit).map(({ item }) => item),
    total: matching.length,
    next: rest.length > limit ? (rest[limit - 1]?.position ?? null) : null,
  };
}
