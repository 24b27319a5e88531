// The rules for a patch that was rewritten, widened, squashed or split on its way in.
import type { Comparison } from './compare.ts';
import {
  CLOSE_TITLE,
  MAX_REWORK_WAIT_MS,
  REWORKED,
  SIMILAR_CONTEXT,
  SIMILAR_FILES,
  SIMILAR_TITLE,
  SIZE,
} from './thresholds.ts';

function isSoonAfter({ wait, isAfterMail }: Comparison): boolean {
  return wait !== null && isAfterMail && wait <= MAX_REWORK_WAIT_MS;
}

/** Anyone can copy an author line, a title or a date, so the commit must name whoever sent the mail. */
function isOwnWork({ namesSender, sameAuthor, isRepost }: Comparison): boolean {
  return namesSender && sameAuthor && !isRepost;
}

/** People use a title such as "Fix a leak" again, for the same line in the next function. */
function mayBeElsewhere({ size, sharesNoContext, hasDistinctiveTitle }: Comparison): boolean {
  return size < SIZE.DISTINCTIVE && sharesNoContext && !hasDistinctiveTitle;
}

/** The patches of a series, or of a rebase, can share a date, so something else must agree too. */
export function keepsAuthorDate(pair: Comparison): boolean {
  const { sameDate, isAfterMail, patchFilesKept, title, lines } = pair;
  if (!sameDate || !isAfterMail) return false;
  // A maintainer may correct the author's name. A mail that was there before the commit did not copy it.
  if (!isOwnWork(pair)) return pair.wasDeliveredBefore && patchFilesKept === 1 && title >= SIMILAR_TITLE;
  if (patchFilesKept === 0) return title === 1 && (lines > 0 || pair.hasDistinctiveTitle);
  return title >= REWORKED.SOME_TITLE || lines >= REWORKED.DATED_LINES;
}

export function keepsTitle(pair: Comparison): boolean {
  const { title, lines, patchFilesKept, patchLinesKept, hasDistinctiveTitle } = pair;
  if (!isOwnWork(pair) || !pair.wasSentBeforeCommit || !pair.isWithinMaxWait || mayBeElsewhere(pair))
    return false;
  const isSoon = isSoonAfter(pair);
  if (patchFilesKept < SIMILAR_FILES)
    return isSoon && title === 1 && hasDistinctiveTitle && lines >= REWORKED.SOME_LINES;
  if (title === 1) {
    if (!isSoon) return pair.titleWords >= REWORKED.TITLE_WORDS && patchLinesKept >= REWORKED.SOME_LINES;
    return (
      lines > 0 || hasDistinctiveTitle || (pair.titleWords >= REWORKED.TITLE_WORDS && !pair.sharesNoContext)
    );
  }
  // Titles that differ by a word are often the same job for another file, or for another place in the file.
  if (!isSoon || patchFilesKept < 1 || title < REWORKED.TITLE) return false;
  return (
    patchLinesKept >= REWORKED.KEPT_LINES ||
    (title >= CLOSE_TITLE && hasDistinctiveTitle && pair.context >= SIMILAR_CONTEXT)
  );
}

/** Whether the author changed the same lines in another way, under a new title. */
export function keepsPlace(pair: Comparison): boolean {
  const { title, context, files, patchLinesKept, sharedLines } = pair;
  if (!isOwnWork(pair) || !pair.wasSentBeforeCommit || !isSoonAfter(pair) || files < 1) return false;
  const isMovedNearby = pair.addedLinesKept === 1 && pair.hasDistinctiveTitle && !pair.sharesNoContext;
  const isSamePlace = context >= SIMILAR_CONTEXT || sharedLines.length >= SIZE.DISTINCTIVE || isMovedNearby;
  return isSamePlace && patchLinesKept >= REWORKED.KEPT_LINES && title >= REWORKED.SOME_TITLE;
}

/** Whether the author soon changed the same place in another way. That is too little to say that the patch landed. */
export function redoesPatch(pair: Comparison): boolean {
  const { patchFilesKept, patchLinesKept, context } = pair;
  if (!isOwnWork(pair) || !pair.wasSentBeforeCommit || !isSoonAfter(pair) || patchFilesKept < 1) return false;
  return patchLinesKept >= REWORKED.SOME_LINES && context >= REWORKED.REDONE_CONTEXT;
}

/** Whether the commit has what the patch adds, in the patch's files. By itself, that may be chance. */
export function holdsAddedLines(pair: Comparison): boolean {
  const { patchLinesKept, addedLinesKept, patchFilesKept, isLinked, namesSender, isRepost } = pair;
  const isRelated =
    isLinked || (namesSender && !isRepost && (pair.sameAuthor || pair.isSignedByAuthor) && isSoonAfter(pair));
  return (
    isRelated &&
    patchFilesKept >= REWORKED.CONTAINED &&
    Math.max(patchLinesKept, addedLinesKept) >= REWORKED.CONTAINED
  );
}

/** Whether the commit is the patch and more. */
export function containsPatch(pair: Comparison): boolean {
  const { size, title, patchLinesKept, isLinked, sameDate, sharesNoContext } = pair;
  if (!holdsAddedLines(pair) || patchLinesKept < REWORKED.CONTAINED) return false;
  if (size >= SIZE.DISTINCTIVE || isLinked || sameDate) return true;
  return !mayBeElsewhere(pair) && title >= (sharesNoContext ? CLOSE_TITLE : SIMILAR_TITLE);
}

/** Whether the commit is a piece of the patch. */
export function isPieceOfPatch(pair: Comparison): boolean {
  const { commitLinesProposed, commitFilesProposed } = pair;
  return (
    isOwnWork(pair) &&
    isSoonAfter(pair) &&
    commitFilesProposed === 1 &&
    commitLinesProposed >= REWORKED.CONTAINED
  );
}
