import { hasDistinctiveTitle, shares, type Comparison } from './compare-series.ts';
import {
  BY_CIRCUMSTANCE,
  BY_REPLY,
  BY_SIMILARITY,
  BY_TITLE,
  FEW_RESENT_PATCHES,
  WINDOW_MS,
} from './thresholds.ts';

/**
 * A link by `circumstance` counts only when no better link is found. A `borrowed` link supersedes what someone else
 * sent, but does not make that the previous revision.
 */
export type RevisionEvidence =
  'correction' | 'named' | 'change-id' | 'title' | 'reply' | 'similarity' | 'circumstance' | 'borrowed';

/** Months later, a series that repeats only a title such as "remove unused fields" is new work. */
function sharesOnlyStockTitles({ later, earlier, sameTitle, resent, gap, lines }: Comparison): boolean {
  const sharesFewTitles = !sameTitle && resent.length < earlier.patches.length * FEW_RESENT_PATCHES;
  return sharesFewTitles && gap > WINDOW_MS.SIMILAR && lines === 0 && later.patches.length > 1;
}

function matchesByTitle(pair: Comparison): boolean {
  const { later, earlier, sameTitle, resent, samePerson, versionRises, touchesSameFile, isRecent } = pair;
  if (!sameTitle && resent.length === 0) return false;
  if (later.borrowsTitle && !versionRises)
    return samePerson && pair.lines >= BY_TITLE.LINES_UNDER_BORROWED_TITLE;
  const linesConfirm = pair.lines >= BY_TITLE.CONFIRMING_LINES;
  if (earlier.borrowsTitle && !linesConfirm) return false;
  if (sharesOnlyStockTitles(pair)) return false;

  const isDistinctive = [...(sameTitle ? [earlier] : []), ...resent].some(hasDistinctiveTitle);
  // Someone else can take a patch over, but says so with a higher version.
  if (!samePerson) return versionRises && isDistinctive && touchesSameFile && linesConfirm;
  const lacksDiffs = later.files.length === 0 || earlier.files.length === 0;
  if (versionRises) return touchesSameFile || lacksDiffs || (isDistinctive && isRecent);

  // With no new version, "fix a typo" may be another typo in the same file.
  if (lacksDiffs) return sameTitle && isRecent;
  const isPartOfSeries = [later, earlier].some(({ patches, isFragment }) => isFragment || patches.length > 1);
  const isTooSmallToCompare = later.sketch.length === 0 && earlier.sketch.length === 0;
  return touchesSameFile && (linesConfirm || isTooSmallToCompare || (isPartOfSeries && isDistinctive));
}

function matchesByReply(pair: Comparison): boolean {
  return pair.isReply && pair.versionRises && (pair.touchesSameFile || shares(pair, BY_REPLY));
}

/** The author says that a reply has the new version. It may answer any mail of the discussion. */
function isAnnouncedVersion({ later, earlier, ...pair }: Comparison): boolean {
  if (!later.isNewVersion || !pair.sameSender || !pair.touchesSameFile) return false;
  const isSibling = !!earlier.isNewVersion && later.answers !== null && later.answers === earlier.answers;
  const isLargeEnough = later.sketch.length >= earlier.sketch.length * BY_REPLY.SIZE;
  // In a series, each reply may be about another patch.
  const isSameTopic = pair.sameTitle || (!later.isExcerpt && (pair.isReply || isSibling));
  return isSameTopic && isLargeEnough;
}

function matchesBySimilarity(pair: Comparison): boolean {
  if (!pair.touchesSameFile || pair.gap > WINDOW_MS.SIMILAR) return false;
  if (pair.versionRises) return pair.lines >= BY_SIMILARITY.LINES_IF_VERSION_RISES;
  return pair.later.version === pair.earlier.version && pair.isRecent && shares(pair, BY_SIMILARITY.RESEND);
}

/** The author's next version comes soon after, in the same files or thread, though rewritten and renamed. */
function matchesByCircumstance(pair: Comparison): boolean {
  const { later, earlier, gap, hasHigherNumber } = pair;
  if (!pair.isNextVersion || earlier.borrowsTitle) return false;
  if (!pair.touchesSameFile) {
    const standsAlone = !later.borrowsTitle && !later.isFragment;
    return pair.isReply && hasHigherNumber && standsAlone && shares(pair, BY_CIRCUMSTANCE.MOVED_IN_REPLY);
  }
  if (!pair.isRecent) {
    const keepsSomeLines = hasHigherNumber && shares(pair, BY_CIRCUMSTANCE.LATE_REWRITE);
    return gap <= WINDOW_MS.SIMILAR && (keepsSomeLines || shares(pair, BY_CIRCUMSTANCE.LATE));
  }
  if (shares(pair, BY_CIRCUMSTANCE.CLOSE_TITLE) || shares(pair, BY_CIRCUMSTANCE.TITLE_AND_FILES)) return true;
  if (!hasHigherNumber) return shares(pair, BY_CIRCUMSTANCE.AFTER_RFC);
  return (
    shares(pair, BY_CIRCUMSTANCE.FEW_LINES) ||
    (later.files.length > 1 && shares(pair, BY_CIRCUMSTANCE.SAME_FILES)) ||
    (gap <= WINDOW_MS.FILES_ALONE && shares(pair, BY_CIRCUMSTANCE.SOON_AFTER))
  );
}

/** Someone else sends nearly the same change as its next version, under a new title. */
function isTakenOver(pair: Comparison): boolean {
  return (
    pair.isNextVersion &&
    pair.hasHigherNumber &&
    // Two people can find the same typo.
    hasDistinctiveTitle(pair.earlier) &&
    pair.isRecent &&
    shares(pair, BY_CIRCUMSTANCE.TAKEN_OVER)
  );
}

/** Years later, a title needs the same file, and much of the change or its author's next version. */
function matchesByTitleMuchLater(pair: Comparison): boolean {
  if (!pair.touchesSameFile || !matchesByTitle(pair)) return false;
  // A cover's title alone can be "driver updates".
  const isWholeTitle =
    pair.resent.length > 0 && (pair.sameTitle || pair.resent.length === pair.earlier.patches.length);
  return (
    pair.lines >= BY_TITLE.LINES_MUCH_LATER ||
    (isWholeTitle && pair.samePerson && pair.hasHigherNumber && pair.isNextVersion)
  );
}

/** The evidence in two series taken as wholes. */
export function evidenceFor(pair: Comparison): RevisionEvidence | null {
  const hasSameChangeId = pair.later.changeId !== null && pair.later.changeId === pair.earlier.changeId;
  if (hasSameChangeId && (pair.sameSender || pair.isSameWork)) return 'change-id';
  if (pair.gap > WINDOW_MS.COMPARED) {
    if (matchesByTitleMuchLater(pair)) return 'title';
    return pair.sameSender && pair.touchesSameFile && matchesByReply(pair) ? 'reply' : null;
  }
  if (matchesByTitle(pair)) return 'title';
  if (!pair.samePerson) return isTakenOver(pair) ? 'circumstance' : null;
  // Some people write "v1", "v2" and "v3" for the parts of one sending.
  if (pair.isTooSoonToRevise) return matchesBySimilarity(pair) ? 'similarity' : null;
  if (matchesByReply(pair) || isAnnouncedVersion(pair)) return 'reply';
  if (matchesBySimilarity(pair)) return 'similarity';
  return matchesByCircumstance(pair) ? 'circumstance' : null;
}
