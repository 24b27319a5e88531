import { isSamePerson } from '../mail/person.ts';
import { byDate } from './mail-facts.ts';
import { baseName } from '../patch/diff/paths.ts';
import type { SeriesFingerprint } from './series-fingerprint.ts';
import { changeSimilarity, countShared, titleSimilarity } from '../patch/similarity.ts';

/** A link by `circumstance` counts only for want of a better one. */
export type RevisionEvidence = 'change-id' | 'title' | 'reply' | 'similarity' | 'circumstance';

export interface Revision {
  evidence: RevisionEvidence;
  /** The earlier patches that were sent again; null when the whole series was. */
  patches: number[] | null;
}

const DAY_MS = 86_400_000;
/** Series further apart than this are never compared. */
export const MAX_REVISION_GAP_MS = 400 * DAY_MS;
const MAX_DAYS_BY_SIMILARITY = 120;
const MAX_DAYS_BY_WEAK_SIMILARITY = 30;
const MAX_DAYS_BY_FILES_ALONE = 7;
/** Nobody rewrites a patch faster than this. */
const ONE_BATCH_MS = 60_000;
/** A title this long is not one that two patches get by chance. */
const DISTINCTIVE_WORDS = 5;

function hasDistinctiveTitle({ title }: { title: string }): boolean {
  return title.split(' ').length >= DISTINCTIVE_WORDS;
}

function compare(later: SeriesFingerprint, earlier: SeriesFingerprint) {
  const baseNames = ({ files }: SeriesFingerprint) => files.map(baseName);
  const laterTitles = new Set([later, ...later.patches].map(({ title }) => title));
  const sharedFiles = countShared(later.files, earlier.files);
  const gap = (later.date ?? 0) - (earlier.date ?? 0);
  // Numbering starts again when an RFC becomes a patch.
  const rises = later.version > earlier.version || (earlier.isRfc && !later.isRfc);
  return {
    days: gap / DAY_MS,
    // Equal dates say nothing of when mails were sent.
    isOneBatch: gap > 0 && gap < ONE_BATCH_MS,
    samePerson: later.people.some((a) => earlier.people.some((b) => isSamePerson(a, b))),
    rises,
    isNext: rises && Math.floor(later.version) <= Math.floor(earlier.version) + 1,
    isReply: later.answers === earlier.messageId,
    sameTitle: earlier.title !== '' && later.title === earlier.title,
    resent: earlier.patches.filter(({ title }) => title !== '' && laterTitles.has(title)),
    titles: titleSimilarity(later.title, earlier.title),
    changes: changeSimilarity(later.sketch, earlier.sketch),
    files: sharedFiles / (Math.max(later.files.length, earlier.files.length) || 1),
    touchesSameFile:
      sharedFiles > 0 ||
      (later.version > earlier.version && countShared(baseNames(later), baseNames(earlier)) > 0),
  };
}

type Comparison = ReturnType<typeof compare>;

function matchesByTitle(later: SeriesFingerprint, earlier: SeriesFingerprint, pair: Comparison): boolean {
  if (!pair.sameTitle && pair.resent.length === 0) return false;
  // A fix on top of a patch has that patch's title and few of its lines.
  if (later.borrowsTitle && !pair.rises) return pair.samePerson && pair.changes >= 0.3;
  if (earlier.borrowsTitle && pair.changes < 0.2) return false;
  // Months later, a stock title such as "remove unused fields" is new work.
  const sharesFewTitles = !pair.sameTitle && pair.resent.length * 2 < earlier.patches.length;
  if (sharesFewTitles && pair.days > MAX_DAYS_BY_SIMILARITY && pair.changes === 0 && later.patches.length > 1)
    return false;
  const isDistinctive = [...(pair.sameTitle ? [earlier] : []), ...pair.resent].some(hasDistinctiveTitle);
  // Someone else can take a patch over, but says so with a higher version.
  if (!pair.samePerson) return pair.rises && isDistinctive && pair.touchesSameFile && pair.changes >= 0.2;
  const lacksDiffs = later.files.length === 0 || earlier.files.length === 0;
  if (pair.rises)
    return pair.touchesSameFile || lacksDiffs || (isDistinctive && pair.days <= MAX_DAYS_BY_WEAK_SIMILARITY);
  // With no new version, "fix a typo" may be another typo in the same file.
  if (lacksDiffs) return pair.sameTitle && pair.days <= MAX_DAYS_BY_WEAK_SIMILARITY;
  const isPartOfSeries = [later, earlier].some(({ patches, isFragment }) => isFragment || patches.length > 1);
  const isTooSmallToCompare = later.sketch.length === 0 && earlier.sketch.length === 0;
  return (
    pair.touchesSameFile && (pair.changes >= 0.2 || isTooSmallToCompare || (isPartOfSeries && isDistinctive))
  );
}

function matchesBySimilarity(
  later: SeriesFingerprint,
  earlier: SeriesFingerprint,
  pair: Comparison,
): boolean {
  if (!pair.touchesSameFile || pair.days > MAX_DAYS_BY_SIMILARITY) return false;
  const isRecent = pair.days <= MAX_DAYS_BY_WEAK_SIMILARITY;
  if (!pair.rises) {
    return (
      later.version === earlier.version &&
      isRecent &&
      pair.changes >= 0.7 &&
      pair.files >= 0.5 &&
      pair.titles >= 0.3
    );
  }
  return pair.changes >= 0.35;
}

/** The next version, soon after and in the same files or thread, though rewritten and renamed. */
function matchesByCircumstance(
  later: SeriesFingerprint,
  earlier: SeriesFingerprint,
  pair: Comparison,
): boolean {
  if (!pair.isNext || earlier.borrowsTitle) return false;
  const isHigher = later.version > earlier.version;
  // Review can move a fix to another file.
  if (!pair.touchesSameFile)
    return pair.isReply && isHigher && !later.borrowsTitle && !later.isFragment && pair.titles >= 0.1;
  if (pair.days > MAX_DAYS_BY_WEAK_SIMILARITY)
    return pair.days <= MAX_DAYS_BY_SIMILARITY && pair.titles >= 0.7;
  if (pair.titles >= 0.6 || (pair.files >= 0.5 && pair.titles >= 0.4)) return true;
  // What follows an RFC in its files is as often further work.
  if (!isHigher) return pair.changes >= 0.15 && pair.titles >= 0.2;
  return (
    pair.changes >= 0.15 ||
    (pair.files === 1 && later.files.length > 1 && pair.titles >= 0.25) ||
    (pair.files >= 0.5 && pair.days <= MAX_DAYS_BY_FILES_ALONE && pair.titles >= 0.1)
  );
}

/** Someone else sends nearly the same change as its next version, under a new title. */
function isTakenOver(later: SeriesFingerprint, earlier: SeriesFingerprint, pair: Comparison): boolean {
  return (
    pair.isNext &&
    later.version > earlier.version &&
    // Two people can find the same typo.
    hasDistinctiveTitle(earlier) &&
    pair.days <= MAX_DAYS_BY_WEAK_SIMILARITY &&
    pair.files >= 0.5 &&
    pair.changes >= 0.7
  );
}

function evidenceFor(
  later: SeriesFingerprint,
  earlier: SeriesFingerprint,
  pair: Comparison,
): RevisionEvidence | null {
  if (later.changeId !== null && later.changeId === earlier.changeId) return 'change-id';
  if (matchesByTitle(later, earlier, pair)) return 'title';
  if (!pair.samePerson) return isTakenOver(later, earlier, pair) ? 'circumstance' : null;
  // Some write "v1", "v2" and "v3" for the parts of one sending.
  if (pair.isOneBatch) return matchesBySimilarity(later, earlier, pair) ? 'similarity' : null;
  if (pair.isReply && pair.rises && (pair.touchesSameFile || pair.titles >= 0.4)) return 'reply';
  if (matchesBySimilarity(later, earlier, pair)) return 'similarity';
  return matchesByCircumstance(later, earlier, pair) ? 'circumstance' : null;
}

function replacesWhole(later: SeriesFingerprint, earlier: SeriesFingerprint, pair: Comparison): boolean {
  const count = earlier.patches.length;
  if (count <= 1 || pair.resent.length === count) return true;
  // Of a fragment, only a higher version says that the patches not seen again are gone.
  if (later.isFragment && !(earlier.isFragment && pair.rises)) return false;
  const hasCover = ({ title, patches }: SeriesFingerprint) => title !== patches[0]?.title;
  if (pair.resent.length * 2 > count || (pair.sameTitle && hasCover(earlier) && !later.borrowsTitle))
    return true;
  if (!pair.rises || later.patches.length <= 1) return false;
  // A series that takes in a patch from elsewhere has a version count of its own.
  const continuesCount = pair.samePerson && (pair.isNext || pair.resent.length === 0 || pair.changes >= 0.2);
  return pair.changes >= 0.5 || (later.patches.length * 2 >= count && (continuesCount || pair.titles >= 0.4));
}

/** The patches that were sent again or, when one patch came back under a new title, the likeliest. */
function resentPatches(later: SeriesFingerprint, earlier: SeriesFingerprint, pair: Comparison): number[] {
  if (pair.resent.length > 0) return pair.resent.map(({ id }) => id);
  const [likeliest] = earlier.patches
    .map(({ id, title }) => ({ id, likeness: titleSimilarity(later.title, title) }))
    .sort((a, b) => b.likeness - a.likeness);
  return likeliest && likeliest.likeness >= 0.4 ? [likeliest.id] : [];
}

/** Puts two series in the order in which one could revise the other. */
export function isLater(a: SeriesFingerprint, b: SeriesFingerprint): boolean {
  // A higher version sent in reply is the later one, whatever its sender's clock said.
  const [higher, lower] = a.version > b.version ? [a, b] : [b, a];
  if (a.version !== b.version && higher.answers === lower.messageId) return higher === a;
  const isUndated = a.date === null || b.date === null || a.date === b.date;
  return ((isUndated ? a.version - b.version : 0) || byDate(a, b)) > 0;
}

/** Whether, and how far, `later` is a new revision of `earlier`. */
export function findRevision(later: SeriesFingerprint, earlier: SeriesFingerprint): Revision | null {
  // A backport repeats a patch without replacing it.
  if (later.branch !== earlier.branch) return null;
  const pair = compare(later, earlier);
  const evidence = evidenceFor(later, earlier, pair);
  if (evidence === null) return null;
  const isWhole = evidence === 'change-id' || replacesWhole(later, earlier, pair);
  return { evidence, patches: isWhole ? null : resentPatches(later, earlier, pair) };
}
