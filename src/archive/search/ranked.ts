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
} from '../../query/ranking.ts';
import { onList, partsOf, type Query, type TextTerm } from '../../query/tree.ts';
import type { RankedScope, Store } from '../../store/dialect/dialect.ts';
import { findDatedRange } from '../../store/search/blocks.ts';
import { findDiscussionsOf, loadMembers } from '../../store/search/discussions.ts';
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
/** Strict terms that no more mails match are applied before the words, and others after them. */
const NARROW_MAILS = 500;
const LEAST_LEVEL = WORTHS.length - 1;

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
  const search = { store, query, isIncomplete, scope: { ...ids, list }, strict: null };
  if (parts.length === (list === undefined ? 0 : 1)) return search;
  const matches = await findSome(store, query.strict, ids, NARROW_MAILS + 1);
  if (matches.length > NARROW_MAILS) return { ...search, strict: query.strict };
  const discussions = new Set((await findDiscussionsOf(store.read, matches)).values());
  const among = (await loadMembers(store.read, [...discussions])).map(({ id }) => id);
  return { ...search, scope: { first: 0, last: newestId, among }, strict: query.strict };
}

/** Adds the mails that only the exact index knows, at the least level. */
async function withExactPostings({ store, scope }: Search, known: number[], term: TextTerm, limit: number) {
  const ids = new Set(
    scope.among
      ? await filterMatching(store.read, store.fullText, term, scope.among)
      : await findSome(store, onList(term, scope.list), scope, limit),
  );
  for (const posting of known) ids.delete(mailOf(posting));
  return known.concat([...ids].map((id) => toPosting(id, LEAST_LEVEL)));
}

/** The postings of each term and then of each phrase. `isCut` says that some had more than the limit. */
async function readPostings(search: Search, limit: number) {
  const { store, scope, query } = search;
  const all = scope.among?.length ?? scope.last - scope.first + 1;
  const indexed = query.terms.map(({ term }) => term);
  const ranked = await store.fullText.postings(store.read, indexed, scope, limit);
  const terms = [];
  for (const [at, { weight, exact }] of [...query.terms, ...query.phrases].entries()) {
    let postings = ranked[at] ?? [];
    if (exact && (postings.length < FEW_MAILS || search.isIncomplete))
      postings = await withExactPostings(search, postings, exact, limit);
    const isCut = postings.length >= limit;
    const mails = isCut ? estimateMails(postings, scope.first, scope.last) : postings.length;
    terms.push({ postings, weight: weight * rarityOf(mails, all), isCut });
  }
  return terms;
}

/** Keeps the discussions in which a mail matches, and lets the best such mail stand for each. */
async function keepMatching({ store, scope }: Search, strict: Query, found: Candidate[]) {
  const members = await loadMembers(
    store.read,
    found.map(([discussion]) => discussion),
  );
  const ids = members.flatMap(({ id }) => (id <= scope.last ? id : []));
  const matching = await filterMatching(store.read, store.fullText, strict, ids);
  const byDiscussion = group(
    sort(members, ({ date }) => -date),
    ({ discussion }) => discussion,
  );
  return found.flatMap(([discussion, mails]) => {
    const mail = [...mails, ...(byDiscussion.get(discussion) ?? [])].find(({ id }) => matching.has(id));
    return mail ? { discussion, mail: mail.id } : [];
  });
}

/**
 * The first `wanted` discussions or more, and the terms that no mail has. A round only appends to the last, so that
 * each page goes on where the one before it ended.
 */
export async function findRanked(
  store: Store,
  query: RankedQuery,
  { wanted, newestId, isIncomplete }: { wanted: number; newestId: number; isIncomplete: boolean },
) {
  const search = await toSearch(store, query, newestId, isIncomplete);
  const { first, last } = search.scope;
  const isAlone = query.terms.length + query.phrases.length === 1;
  // The best mails of a single term are its first postings.
  const firstLimit = Math.max(
    FIRST_ROUND_MAILS,
    isAlone ? 0 : Math.ceil(POSTINGS_PER_ROOT * Math.sqrt(newestId)),
  );
  let terms = await readPostings(search, firstLimit);
  const unknown = query.terms.filter((_, at) => terms[at]?.postings.length === 0);
  const seen = new Set<number>();
  let found: Found[] = [];
  for (let reach = 1; ; reach *= ROUND_GROWTH) {
    const { mails, hasMore } = findBestMails(terms, first, last, reach * FIRST_ROUND_MAILS);
    const discussionOf = await findDiscussionsOf(
      store.read,
      mails.map(({ id }) => id),
    );
    const fresh = [...group(mails, ({ id }) => discussionOf.get(id) ?? 0)].filter(
      ([id]) => id !== 0 && !seen.has(id) && seen.add(id),
    );
    const best = sort(fresh, ([, own]) => -scoreDiscussion(own)).map(([id, own]): Candidate => [
      id,
      byPreference(own),
    ]);
    found = found.concat(
      search.strict
        ? await keepMatching(search, search.strict, best)
        : best.map(([discussion, [mail]]) => ({ discussion, mail: mail?.id ?? 0 })),
    );
    const isCut = terms.some((term) => term.isCut);
    if (found.length >= wanted || !(hasMore || isCut)) return { found, unknown };
    const next = reach * ROUND_GROWTH * FIRST_ROUND_MAILS;
    if (isCut && next > firstLimit) terms = await readPostings(search, next);
  }
}
