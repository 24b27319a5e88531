// Finds discussions by their newest matching mail.
import type { Query } from '../../query/tree.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { loadMembers, placeMails } from '../../store/search/discussions.ts';
import { findHits, type Hit } from '../../store/search/hits.ts';
import { filterMatching } from '../../store/search/matching.ts';
import type { Found } from './ranked.ts';

/** A step reads this many mails for each discussion that is wanted. */
const MAILS_PER_DISCUSSION = 10;

interface Request {
  query: Query;
  wanted: number;
  /** The newest matching mail of the last discussion on the page before. */
  after: Hit | null;
  newestId: number;
}

/** Those of these discussions that a page before has listed. */
async function filterListed(store: Store, discussions: number[], { query, after, newestId }: Request) {
  if (!after) return new Set<number>();
  const newer = (await loadMembers(store.read, discussions)).filter(
    ({ id, date }) => id <= newestId && (date - after.date || id - after.id) >= 0,
  );
  const ids = newer.map(({ id }) => id);
  const matching = await filterMatching(store.read, store.fullText, query, ids);
  return new Set(newer.flatMap(({ id, discussion }) => (matching.has(id) ? discussion : [])));
}

/** The next `wanted` discussions or more. */
export async function findLatestDiscussions(store: Store, request: Request): Promise<(Found & Hit)[]> {
  const { query, wanted, newestId } = request;
  const seen = new Set<number>();
  const found: (Found & Hit)[] = [];
  for (let { after } = request, limit = wanted * MAILS_PER_DISCUSSION; ; limit *= 2) {
    const order = { order: 'date', isBackwards: false } as const;
    const { hits } = await findHits(store, { ...order, query, limit, after, newestId, roughTotal: true });
    const places = await placeMails(
      store.read,
      hits.map(({ id }) => id),
    );
    const fresh = hits
      .map((hit) => ({ ...hit, mail: hit.id, discussion: places.get(hit.id)?.discussion ?? hit.id }))
      .filter(({ discussion }) => !seen.has(discussion) && seen.add(discussion));
    const listed = await filterListed(
      store,
      fresh.map(({ discussion }) => discussion),
      request,
    );
    for (const each of fresh) if (!listed.has(each.discussion)) found.push(each);
    if (found.length >= wanted || hits.length < limit) return found;
    after = hits.at(-1) ?? null;
  }
}
