// Finds the patches that change given lines, through the full-text index.
import { sort, sum } from 'd3-array';
import { markFolders, wordsOf } from '../../query/words.ts';
import { allOf, onList, type Query, type TextField } from '../../query/tree.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { loadExtent } from '../../store/read/lists.ts';
import { findHits } from '../../store/search/hits.ts';

/** A line with fewer letters in its words, such as "return 0;", is in any patch. */
const MIN_TELLING_LETTERS = 14;
const MAX_PHRASE_WORDS = 12;

export const phraseIn = (field: TextField, text: string): Query => ({
  type: 'text',
  fields: [field],
  words: wordsOf(field === 'file' ? markFolders(text) : text).slice(0, MAX_PHRASE_WORDS),
  prefix: false,
});

const lettersOf = (line: string) =>
  sum(wordsOf(line).slice(0, MAX_PHRASE_WORDS), ({ length }) => Math.min(length, 30));
export const isTelling = (line: string) => lettersOf(line) >= MIN_TELLING_LETTERS;

/** The lines that say most, the longest first. */
export function mostTelling(lines: string[], count: number): string[] {
  return sort(new Set(lines.filter(isTelling)), (line) => -lettersOf(line)).slice(0, count);
}

/** The ids of the newest patches that match all terms, and how many there are, roughly. */
export async function findPatches(store: Store, list: string | undefined, terms: Query[], limit: number) {
  const query = onList(allOf(...terms, { type: 'flag', flag: 'patch' }), list);
  const newestId = (await loadExtent(store.read)).lastId;
  const { hits, total } = await findHits(store, {
    query,
    order: 'date',
    limit,
    after: null,
    isBackwards: false,
    newestId,
    roughTotal: true,
  });
  return { ids: hits.map(({ id }) => id), total };
}
