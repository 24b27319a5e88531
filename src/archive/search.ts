import { parseQuery } from '../query/parse.ts';
import { clip, findSnippet, type Snippet } from '../query/snippet.ts';
import { allOf, wantedText, type Query, type TextField } from '../query/tree.ts';
import type { Store } from '../store/dialect/dialect.ts';
import { lastRawId } from '../store/ledger.ts';
import { loadDeflated } from '../store/raw-mails.ts';
import { countMatching, findHits, type Hit, type Order } from '../store/search.ts';
import { analyse } from '../patch/analyse.ts';
import { BadInput } from './errors.ts';
import { unpack } from './packing.ts';
import { loadInOrder, summarise, type Summary } from './records.ts';
import { searchLines } from './search-text.ts';

export interface SearchOptions {
  q: string;
  list?: string;
  order?: Order;
  limit: number;
  cursor?: string;
  snippets?: boolean;
  /** Gives the key mail of each series that holds a match, in place of the matches. */
  bySeries?: boolean;
}

export interface SearchPage {
  items: (Summary & { snippet: Snippet | null })[];
  total: number;
  next: string | null;
}

/** The fields that a snippet is taken from, the most telling first. */
const SNIPPET_FIELDS: TextField[] = ['body', 'removed', 'added', 'func', 'context', 'quoted'];
/** Parsing a larger mail for one line of it would hold up the whole page. */
const MAX_SNIPPET_DEFLATED_BYTES = 100_000;

interface Cursor extends Hit {
  newestId: number;
  now: number;
}

function encodeCursor({ score, date, id, newestId, now }: Cursor): string {
  return Buffer.from([score, date, id, newestId, now].join()).toString('base64url');
}

export function decodeCursor(cursor: string): Cursor {
  const text = Buffer.from(cursor, 'base64url').toString();
  if (!/^-?\d{1,15}(?:,-?\d{1,15}){4}$/.test(text))
    throw new BadInput('the cursor is not one that a search gave; start again without it');
  const [score = 0, date = 0, id = 0, newestId = 0, now = 0] = text.split(',').map(Number);
  return { score, date, id, newestId, now };
}

export function queryOf(text: string, list: string | undefined, now = Date.now()): Query {
  const query = parseQuery(text, now);
  return list === undefined ? query : allOf(query, { type: 'exact', field: 'list', value: list });
}

async function snippetOf(store: Store, id: number, query: Query): Promise<Snippet | null> {
  const deflated = await loadDeflated(store.read, id);
  if (!deflated || deflated.length > MAX_SNIPPET_DEFLATED_BYTES) return null;
  const lines = searchLines(await analyse(unpack(deflated)));
  const terms = wantedText(query);
  for (const field of SNIPPET_FIELDS) {
    const phrases = terms.filter(({ fields }) => fields.includes(field));
    const snippet = phrases.length > 0 && findSnippet(lines[field], phrases);
    if (snippet) return snippet;
  }
  const opening = lines.body.filter(
    (line) => line.trim() !== '' && !/^From: |(?:wrote|writes):\s*$/.test(line),
  );
  return { text: clip(opening.slice(0, 6)), highlights: [] };
}

export async function search(store: Store, options: SearchOptions): Promise<SearchPage> {
  const { limit, order = 'date', snippets = true } = options;
  const after = options.cursor ? decodeCursor(options.cursor) : null;
  const { now, newestId } = after ?? { now: Date.now(), newestId: await lastRawId(store.read) };
  const matches = queryOf(options.q, options.list, now);
  const query: Query = options.bySeries ? { type: 'series', part: matches } : matches;

  const found = await findHits(store, { query, order, limit: limit + 1, after, newestId });
  const hasMore = found.length > limit;
  const last = found[limit - 1];
  const stored = await loadInOrder(
    store.read,
    found.slice(0, limit).map(({ id }) => id),
  );
  const items: SearchPage['items'] = [];
  for (const [at, summary] of (await summarise(store.read, stored)).entries()) {
    items.push({
      ...summary,
      snippet: snippets ? await snippetOf(store, stored[at]?.row.id ?? 0, query) : null,
    });
  }
  return {
    items,
    total: hasMore || after ? await countMatching(store, query, newestId) : found.length,
    next: hasMore && last ? encodeCursor({ ...last, newestId, now }) : null,
  };
}
