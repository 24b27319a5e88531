import { changeSimilarity, countShared, plainTitle } from '../assemble/similarity.ts';
import { comparableLines, interdiff } from '../patch/interdiff.ts';
import type { StoredPost } from '../store/messages.ts';
import type { Database, MessageRow } from '../store/schema.ts';
import { readAnalysis } from './read-mail.ts';
import { isCurrentPatch, loadSeriesPosts } from './series-mbox.ts';

export interface PatchComparison {
  change: 'unchanged' | 'changed' | 'added' | 'dropped';
  title: string;
  before: string | null;
  after: string | null;
  /** The change to the commit message and the diff. */
  interdiff: string;
}

const SAME_TITLE = 2;
const WEAKEST_PAIRING = 0.15;

function likeness({ post: { proposal: a } }: StoredPost, { post: { proposal: b } }: StoredPost): number {
  if (!a || !b) return 0;
  const sameFiles = countShared(a.files, b.files) / (Math.max(a.files.length, b.files.length) || 1);
  return (
    (plainTitle(a.title) === plainTitle(b.title) ? SAME_TITLE : 0) +
    changeSimilarity(a.sketch, b.sketch) +
    sameFiles / 10
  );
}

/** Gives each later patch the earlier one that it grew from, taking the likeliest pairs first. */
function pairUp(earlier: StoredPost[], later: StoredPost[]): Map<StoredPost, StoredPost> {
  const isOnlyPair = earlier.length === 1 && later.length === 1;
  const candidates = later.flatMap((after) =>
    earlier.map((before) => ({ before, after, score: likeness(before, after) })),
  );
  const pairs = new Map<StoredPost, StoredPost>();
  const taken = new Set<StoredPost>();
  for (const { before, after } of candidates
    .filter(({ score }) => isOnlyPair || score >= WEAKEST_PAIRING)
    .sort((a, b) => b.score - a.score)) {
    if (pairs.has(after) || taken.has(before)) continue;
    pairs.set(after, before);
    taken.add(before);
  }
  return pairs;
}

async function textOf(db: Database, { row }: StoredPost): Promise<string[]> {
  const { patch } = await readAnalysis(db, row.id);
  return patch ? [patch.subject.title, '', ...patch.message, '', ...comparableLines(patch.files)] : [];
}

/** What changed from one series to another, patch by patch. */
export async function compareSeries(
  db: Database,
  from: MessageRow,
  to: MessageRow,
): Promise<PatchComparison[]> {
  const earlier = (await loadSeriesPosts(db, from)).filter(isCurrentPatch);
  const later = (await loadSeriesPosts(db, to)).filter(isCurrentPatch);
  const pairs = pairUp(earlier, later);
  const titleOf = ({ post }: StoredPost) => post.proposal?.title ?? '';

  const compared: PatchComparison[] = [];
  for (const after of later) {
    const before = pairs.get(after);
    const lines = before ? interdiff(await textOf(db, before), await textOf(db, after)) : [];
    const change = before ? (lines.length > 0 ? 'changed' : 'unchanged') : 'added';
    compared.push({
      change,
      title: titleOf(after),
      before: before?.post.messageId ?? null,
      after: after.post.messageId,
      interdiff: lines.join('\n'),
    });
  }
  const kept = new Set(pairs.values());
  for (const before of earlier.filter((patch) => !kept.has(patch))) {
    compared.push({
      change: 'dropped',
      title: titleOf(before),
      before: before.post.messageId,
      after: null,
      interdiff: '',
    });
  }
  return compared;
}
