// Finds discussions by how well they match some words.
import { group, sort } from 'd3-array';
import { WORTHS } from '../../query/levels.ts';
import type { RankedQuery } from '../../query/ranked-query.ts';
import {
  byPreference,
  estimateMails,
  findBestMails,
  mailOf,
  rarityOf,
  scoreDiscussion,
  toPosting,
  type ScoredMail,
  type WeightedPostings,
} from '../../query/ranking.ts';
import { termsOf } from '../../query/terms.ts';
import { onList, partsOf, type Query, type TextTerm } from '../../query/tree.ts';
import type { RankedScope, Store } from '../../store/dialect/dialect.ts';
import { findDatedRange } from '../../store/search/blocks.ts';
import { loadMembers, placeMails } from '../../store/search/discussions.ts';
import { findSome, isList } from '../../store/search/found.ts';
import { filterMatching } from '../../store/search/matching.ts';

/** A discussion, and the mail that stands for it among the results. */
export interface Found {
  discussion: number;
  mail: number;
}

/** The first round scores the discussions of this many mails, and each further round reaches this many times as far. */
const FIRST_ROUND_MAILS = 120;
const ROUND_GROWTH = 4;
/** Of each term, a round reads this many postings times the root of the number of mails. The rest count for little. */
const POSTINGS_PER_ROOT = 15;
/** A word that fewer mails are ranked by is also sought in quotes, context lines and the ends of long mails. */
const FEW_MAILS = 5;
/** Strict terms that no more mails match are applied before the words, and others after them. It grows with each round. */
const NARROW_MAILS = 500;
const LEAST_LEVEL = WORTHS.length - 1;
const WORDING = { level: 1, weight: 1 };

type Candidate = [discussion: number, mails: ScoredMail[]];

interface Search {
  store: Store;
  query: RankedQuery;
  scope: RankedScope;
  /** What one mail of each discussion must match, besides being in the scope. */
  strict: Query | null;
  /** Whether some mail is not yet in the ranked index. */
  isIncomplete: boolean;
}

async function toSearch(
  store: Store,
  query: RankedQuery,
  newestId: number,
  isIncomplete: boolean,
): Promise<Search> {
  const parts = partsOf(query.strict, 'and');
  const [list] = parts.flatMap((part) => (part.type === 'exact' && isList(part) ? part.value : []));
  const ids = await findDatedRange(store.read, query.strict, newestId);
  const strict = parts.length === (list === undefined ? 0 : 1) ? null : query.strict;
  return { store, query, isIncomplete, scope: { ...ids, list }, strict };
}

/** Limits the scope to the discussions that the strict terms leave, unless they match more than `limit` mails. */
async function narrowed(search: Search, newestId: number, limit: number): Promise<Search> {
  const { store, strict, scope } = search;
  if (!strict || scope.among) return search;
  const matches = await findSome(store, strict, scope, limit + 1);
  if (matches.length > limit) return search;
  const places = [...(await placeMails(store.read, matches)).values()];
  const members = await loadMembers(store.read, [...new Set(places.map(({ discussion }) => discussion))]);
  return { ...search, scope: { first: 0, last: newestId, among: members.map(({ id }) => id) } };
}

async function findExactly({ store, scope }: Search, term: TextTerm, limit: number): Promise<Set<number>> {
  return scope.among
    ? filterMatching(
        store.read,
        store.fullText,
        term,
        scope.among.filter((id) => id <= scope.last),
      )
    : new Set(await findSome(store, onList(term, scope.list), scope, limit));
}

/** Adds the mails that only the exact index knows, at the least level. */
async function withExactPostings(search: Search, known: number[], term: TextTerm, limit: number) {
  const ids = await findExactly(search, term, limit);
  for (const posting of known) ids.delete(mailOf(posting));
  return known.concat([...ids].map((id) => toPosting(id, LEAST_LEVEL)));
}

/** The postings of each term and then of each phrase. `isCut` says that some had more than the limit. */
async function readPostings(search: Search, limit: number) {
  const { store, scope, query } = search;
  const all = scope.among?.length ?? scope.last - scope.first + 1;
  const indexed = query.terms.map(({ term }) => term);
  const ranked = await store.fullText.postings(store.read, indexed, scope, limit);
  const terms: (WeightedPostings & { isCut: boolean })[] = [];
  for (const [at, { weight, exact }] of [...query.terms, ...query.phrases].entries()) {
    let postings = ranked[at] ?? [];
    if (exact && (postings.length < FEW_MAILS || search.isIncomplete))
      postings = await withExactPostings(search, postings, exact, limit);
    const isCut = postings.length >= limit;
    const mails = isCut ? estimateMails(postings, scope.first, scope.last) : postings.length;
    terms.push({ postings, weight: weight * rarityOf(mails, all), isCut });
  }
  // A phrase costs about as much as its rarest word, which must therefore not be common.
  if (query.wording?.words.some((word) => terms[indexed.indexOf(termsOf(word)[0] ?? '')]?.isCut === false)) {
    const postings = [...(await findExactly(search, query.wording, limit))].map((id) =>
      toPosting(id, WORDING.level),
    );
    terms.push({ postings, weight: WORDING.weight * rarityOf(postings.length, all), isCut: false });
  }
  return terms;
}

/** Keeps the discussions in which a mail matches, and lets the best such mail stand for each. */
async function keepMatching({ store, scope, query }: Search, strict: Query, found: Candidate[]) {
  const members = await loadMembers(
    store.read,
    found.map(([discussion]) => discussion),
  );
  const ids = members.flatMap(({ id }) => (id <= scope.last ? id : []));
  const matching = await filterMatching(store.read, store.fullText, strict, ids);
  const unwanted: Query = { type: 'or', parts: query.unwanted };
  const spoiling = await filterMatching(
    store.read,
    store.fullText,
    unwanted,
    query.unwanted.length > 0 ? ids : [],
  );
  const byDiscussion = group(
    sort(members, ({ date }) => -date),
    ({ discussion }) => discussion,
  );
  return found.flatMap(([discussion, mails]) => {
    const all = [...mails, ...(byDiscussion.get(discussion) ?? [])];
    const mail = all.find(({ id }) => matching.has(id));
    return mail && !all.some(({ id }) => spoiling.has(id)) ? { discussion, mail: mail.id } : [];
  });
}

/** The discussions of these mails that are not among the `seen`, best first and among equals the newest. */
async function toCandidates({ store }: Search, mails: ScoredMail[], seen: Set<number>): Promise<Candidate[]> {
  const places = await placeMails(
    store.read,
    mails.map(({ id }) => id),
  );
  const placed = mails.flatMap((mail) => {
    const place = places.get(mail.id);
    return place && !seen.has(place.discussion) ? Object.assign(mail, place) : [];
  });
  return [...group(placed, ({ discussion }) => discussion)]
    .map(([id, own]) => ({ id, score: scoreDiscussion(own), own: byPreference(own) }))
    .sort((a, b) => b.score - a.score || (b.own[0]?.date ?? 0) - (a.own[0]?.date ?? 0))
    .map(({ id, own }) => [id, own]);
}

/**
 * The first `wanted` discussions or more, and how many mails have each plain word. A round only appends to the last,
 * so that each page goes on where the one before it ended.
 */
export async function findRanked(
  store: Store,
  query: RankedQuery,
  { wanted, newestId, isIncomplete }: { wanted: number; newestId: number; isIncomplete: boolean },
) {
  let search = await narrowed(await toSearch(store, query, newestId, isIncomplete), newestId, NARROW_MAILS);
  // The best mails of a single term are its first postings.
  const isAlone = query.terms.length + query.phrases.length === 1;
  const firstLimit = Math.max(
    FIRST_ROUND_MAILS,
    isAlone ? 0 : Math.ceil(POSTINGS_PER_ROOT * Math.sqrt(newestId)),
  );
  let terms = await readPostings(search, firstLimit);
  const mailsOf = new Map(
    query.terms.flatMap(({ exact }, at) =>
      exact ? [[exact.words.join('.'), terms[at]?.postings.length ?? 0]] : [],
    ),
  );
  const seen = new Set<number>();
  let found: Found[] = [];
  for (let reach = 1; ;) {
    const { mails, hasMore } = findBestMails(
      terms,
      search.scope.first,
      search.scope.last,
      reach * FIRST_ROUND_MAILS,
    );
    const best = await toCandidates(search, mails, seen);
    for (const [discussion] of best) seen.add(discussion);
    found = found.concat(
      search.strict
        ? await keepMatching(search, search.strict, best)
        : best.map(([discussion, [mail]]) => ({ discussion, mail: mail?.id ?? 0 })),
    );
    const isCut = terms.some((term) => term.isCut);
    if (found.length >= wanted || !(hasMore || isCut)) return { found, mailsOf };
    reach *= ROUND_GROWTH;
    const [wide, limit] = [search, Math.max(firstLimit, reach * FIRST_ROUND_MAILS)];
    search = await narrowed(search, newestId, reach * NARROW_MAILS);
    if (search !== wide || (isCut && limit > firstLimit)) terms = await readPostings(search, limit);
  }
}
