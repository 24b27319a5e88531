// Finds the patches that change given lines, through the full-text index.
import { sort, sum } from 'd3-array';
import type { Person } from '../../mail/person.ts';
import { normaliseTitle } from '../../patch/similarity.ts';
import { markFolders, wordsOf } from '../../query/words.ts';
import { allOf, onList, type Query, type State, type TextField } from '../../query/tree.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import type { IndexedMail } from '../../store/index/messages.ts';
import { loadExtent } from '../../store/read/lists.ts';
import { findHits } from '../../store/search/hits.ts';
import { toIso } from '../phrases/time.ts';

/** A patch that may bear on a commit. */
export interface Lead {
  messageId: string;
  title: string;
  from: Person;
  date: string | null;
  version: number;
  state: State | null;
}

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

export const toLead = ({ row, facts }: IndexedMail): Lead => ({
  messageId: row.message_id,
  title: facts.seriesPart?.title ?? '',
  from: facts.from,
  date: toIso(facts.date),
  version: row.version ?? 1,
  state: row.state,
});

/** Of the revisions of one patch, one will do. */
export function firstOfEachTitle(mails: IndexedMail[], except: string[] = []): IndexedMail[] {
  const titles = new Set(except.map(normaliseTitle));
  const isFirst = (title: string) => !titles.has(title) && titles.add(title);
  return mails.filter(({ facts }) => isFirst(normaliseTitle(facts.seriesPart?.title ?? '')));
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
