import { maxIndex } from 'd3-array';
import {
  dateHints,
  listHints,
  namedContexts,
  prefixHints,
  quotationHints,
  unknownContextHint,
  type Hint,
} from '../../query/hints.ts';
import { parseQuery } from '../../query/parse.ts';
import { flagsOf, toExactQuery, type WantedTerm } from '../../query/ranked-query.ts';
import { readReferences } from '../../query/reference.ts';
import { spellingsOf } from '../../query/spelling.ts';
import { tokenise } from '../../query/tokens.ts';
import { onList } from '../../query/tree.ts';
import type { RankedScope, Store } from '../../store/dialect/dialect.ts';
import { findByMessageIds } from '../../store/index/messages.ts';
import { findLandedAs } from '../../store/read/landed-as.ts';
import { loadExtent, loadListNames } from '../../store/read/lists.ts';
import type { Database } from '../../store/schema.ts';
import { isKnownContext } from '../../store/search/checks.ts';
import { findSome } from '../../store/search/found.ts';

/** Each unknown word costs some hundred lookups, and a pasted log may have many. */
const MAX_CORRECTED_WORDS = 2;
/** Spellings are compared by how many mails have them, up to this many. */
const MAILS_COUNTED = 200;
const PERSON_PREFIX = /^(?:person|involves|f|from|author|[a-z-]+-by)$/;

/** Says where a valid query probably does not say what was meant. A caller may have the archive's `lists` already. */
export async function findHints(db: Database, q: string, lists?: string[]): Promise<Hint[]> {
  const hints = [...prefixHints(q), ...listHints(q, lists ?? (await loadListNames(db))), ...dateHints(q)];
  for (const context of namedContexts(q))
    if (!(await isKnownContext(db, context))) hints.push(unknownContextHint(context));
  return hints;
}

/** For a search that found nothing: hints at the first term for a person that holds only a part of a name or address. */
export async function findPersonHints(store: Store, q: string): Promise<Hint[]> {
  const tokens = tokenise(q, true);
  const at = tokens.findIndex(({ type, text }) => type === 'field' && PERSON_PREFIX.test(text));
  const [field, value, next] = at < 0 ? [] : tokens.slice(at);
  if (!field || value?.type !== 'value' || !/^[^"“”*]*\w{3}[^"“”*]*$/.test(value.text)) return [];
  const ids = { first: 0, last: (await loadExtent(store.read)).lastId };
  const finds = async (term: string) => (await findSome(store, parseQuery(term, 0), ids, 1)).length > 0;
  if (await finds(`${field.text}:"${value.text}"`)) return [];
  const isAddress = field.text === 'person';
  const text = /[\s()]/.test(value.text) ? `"${value.text}"` : value.text;
  const meant = `${isAddress ? 'involves' : field.text}:${text}*`;
  const query = `${q.slice(0, field.position)}${meant} ${next ? q.slice(next.position) : ''}`.trim();
  const message = `nobody matches "${value.text}" there, since "${field.text}:" takes ${isAddress ? 'a whole address' : 'whole words of a name or address'}`;
  return [{ message, query: (await finds(meant)) ? query : null }];
}

interface RankedSearch {
  q: string;
  list: string | undefined;
  newestId: number;
  unknown: WantedTerm[];
  isEmpty: boolean;
}

/** The spelling that the most mails have, or null if none has any. It is the word itself if some mail has that. */
async function findSpelling(store: Store, { term, exact }: Required<WantedTerm>, scope: RankedScope) {
  const [word = ''] = exact.words;
  const read = (terms: string[]) => store.fullText.postings(store.read, terms, scope, MAILS_COUNTED);
  // A word that a filter has left no mail with may be spelled right.
  if ((await read([term])).flat().length > 0) return word;
  if ((await findSome(store, onList(exact, scope.list), scope, 1)).length > 0) return word;
  const spellings = spellingsOf(word);
  const counts = (await read([...spellings.keys()])).map(({ length }) => length);
  const best = maxIndex(counts);
  return counts[best] ? ([...spellings.values()][best] ?? null) : null;
}

async function findSpellingHints(
  store: Store,
  { q, list, newestId, unknown }: RankedSearch,
): Promise<Hint[]> {
  const typed = unknown.flatMap(({ exact, ...rest }) =>
    exact?.words.length === 1 && /^[a-z]/.test(exact.words[0] ?? '') ? { exact, ...rest } : [],
  );
  const words: string[] = [];
  let meant = q;
  for (const each of typed.slice(0, MAX_CORRECTED_WORDS)) {
    const [word = ''] = each.exact.words;
    const spelling = await findSpelling(store, each, { first: 0, last: newestId, list });
    if (spelling !== word) words.push(`"${word}"`);
    // An option such as -lnuma is no misspelling.
    if (spelling)
      meant = meant.replace(new RegExp(`(?<![\\w:]|(?:^|\\s)-)${word}\\b`, 'i'), (as) =>
        spelling === word ? as : spelling,
      );
  }
  const message = `no mail${list === undefined ? '' : ' on this list'} has the word ${words.join(' or ')}`;
  return words.length > 0 ? [{ message, query: meant === q ? null : meant }] : [];
}

export async function findRankedHints(store: Store, search: RankedSearch, lists: string[]): Promise<Hint[]> {
  const { q } = search;
  // Options such as -O2 and -fno-common are hardly meant to exclude.
  const minus = flagsOf(q).find(({ text }) => /^-[a-z]{3}\w*$/.test(text));
  const excluding = minus && {
    message: `"${minus.text}" was searched for as a word; to leave a word out, write NOT before it`,
    query: null,
  };
  return [
    ...(await findHints(store.read, toExactQuery(q), lists)),
    ...(await findSpellingHints(store, search)),
    ...(excluding ? [excluding] : []),
    ...(search.isEmpty ? [...(await findPersonHints(store, q)), ...quotationHints(q)] : []),
  ];
}

/** The Message-ID of the mail that a pasted Message-ID, commit id or URL stands for. */
export async function findPastedMail(db: Database, q: string): Promise<string | undefined> {
  const { messageIds, commit } = readReferences(q);
  const [mail] = await findByMessageIds(db, messageIds);
  return mail?.message_id ?? (commit && (await findLandedAs(db, commit.toLowerCase())));
}
