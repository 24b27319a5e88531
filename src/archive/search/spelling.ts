import { sort } from 'd3-array';
import type { Hint } from '../../query/hints.ts';
import { toTextTerm } from '../../query/ranked-query.ts';
import { isCorrectable, spellingsOf } from '../../query/spelling.ts';
import { termsOf } from '../../query/terms.ts';
import { onList } from '../../query/tree.ts';
import type { RankedScope, Store } from '../../store/dialect/dialect.ts';
import { findSome } from '../../store/search/found.ts';

/** An unknown word costs some hundred lookups, and a pasted log may have many. */
const MAX_CORRECTED_WORDS = 2;
/** Others have made the same slip, so a word that fewer mails have may be one. */
export const RARE_MAILS = 25;
/** Another spelling is suggested if it has this many times the mails. */
const COMMONER = 20;
const SPELLINGS_TRIED = 3;

/** Whether any mail has the word, and a better spelling if there is one. */
async function checkSpelling(store: Store, word: string, scope: RankedScope) {
  const count = async (terms: string[]) =>
    (await store.fullText.postings(store.read, terms, scope, RARE_MAILS * COMMONER)).map(
      ({ length }) => length,
    );
  const isWritten = async (each: string) =>
    (await findSome(store, onList(toTextTerm(each), scope.list), scope, 1)).length > 0;
  // The search itself counted only the mails that its filters left.
  const [own = 0] = await count(termsOf(word).slice(0, 1));
  const isKnown = own > 0 || (await isWritten(word));
  if (!isCorrectable(word)) return { isKnown };
  const spellings = spellingsOf(word, isKnown);
  const counts = await count([...spellings.keys()]);
  const least = isKnown ? COMMONER * Math.max(1, own) : 1;
  const commoner = [...spellings.values()].flatMap((words, at) =>
    (counts[at] ?? 0) >= least ? { words, mails: counts[at] ?? 0 } : [],
  );
  // An edit can share its stem with a word, and be none.
  for (const { words } of sort(commoner, ({ mails }) => -mails).slice(0, SPELLINGS_TRIED))
    for (const better of words) if (await isWritten(better)) return { isKnown, better };
  return { isKnown };
}

/** `mailsOf` says how many mails the search found for each plain word. */
export async function findSpellingHints(
  store: Store,
  q: string,
  mailsOf: Map<string, number>,
  scope: RankedScope,
): Promise<Hint[]> {
  // A part of a path or an option is no misspelling.
  const standing = (word: string) => new RegExp(`(?<![\\w:/.]|(?:^|\\s)-)${word}(?![\\w/]|:\\S)`, 'i');
  const rare = [...mailsOf].filter(([word, mails]) => mails < RARE_MAILS && /^[a-z]\w*$/.test(word));
  const [unknown, doubtful]: [string[], string[]] = [[], []];
  let meant = q;
  for (const [word, mails] of sort(rare, ([, count]) => count).slice(0, MAX_CORRECTED_WORDS)) {
    if (mails > 0 && !/^[a-z]{5,}$/.test(word)) continue;
    const { isKnown, better } = await checkSpelling(store, word, scope);
    const corrected = better ? meant.replace(standing(word), better) : meant;
    if (!isKnown) unknown.push(`"${word}"`);
    else if (corrected !== meant) doubtful.push(`"${word}"`);
    meant = corrected;
  }
  const onThisList = scope.list === undefined ? '' : ' on this list';
  const message =
    unknown.length > 0
      ? `no mail${onThisList} has the word ${unknown.join(' or ')}`
      : `few mails have the word ${doubtful.join(' or ')}`;
  return unknown.length + doubtful.length > 0 ? [{ message, query: meant === q ? null : meant }] : [];
}
