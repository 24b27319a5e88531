// The rules by which a commit is a patch, going by their lines.
import type { Comparison } from './compare.ts';
import {
  CLOSE_TITLE,
  EDITED_LINES,
  LINKED,
  SIMILAR_CONTEXT,
  SIMILAR_FILES,
  SIMILAR_TITLE,
  SIZE,
} from './thresholds.ts';

/** A Link may also point at a report, or at the patch that the commit fixes or reverts. */
function supportsLink({ lines, title, files, sameAuthor, sameDate }: Comparison): boolean {
  if (lines >= LINKED.LINES) return files > 0 || title >= SIMILAR_TITLE;
  if (!sameAuthor) return false;
  return sameDate || (files > 0 && (title >= LINKED.OWN_TITLE || lines >= LINKED.OWN_LINES));
}

/** The same few lines can be changed twice by chance, so a small change needs more evidence. */
export function supportsSameLines(pair: Comparison): boolean {
  const { size, title, context, files, sameAuthor, sameDate, sharesNoContext, hasDistinctiveTitle } = pair;
  if (files < 1) return false;
  if (size >= SIZE.DISTINCTIVE) return true;
  // People use a title such as "Fix a leak" again, for the same line in the next function.
  if (sameAuthor && title === 1 && (sameDate || hasDistinctiveTitle || !sharesNoContext)) return true;
  return context >= SIMILAR_CONTEXT && (sameAuthor || title >= SIMILAR_TITLE);
}

/** The share of lines that an edited patch must keep, or Infinity if the rest differs too much for any. */
function linesNeeded({ size, title, files, patchFilesKept, context, sameAuthor }: Comparison): number {
  const { SMALL, SAME_AUTHOR, OTHER_AUTHOR } = EDITED_LINES;
  if (size < SIZE.DISTINCTIVE) {
    if (!sameAuthor || context < SIMILAR_CONTEXT || title < SIMILAR_TITLE) return Infinity;
    if (patchFilesKept < SIMILAR_FILES) return Infinity;
    return title >= CLOSE_TITLE ? SMALL.CLOSE_TITLE : SMALL.SIMILAR_TITLE;
  }
  if (sameAuthor && title === 1) return SAME_AUTHOR.SAME_TITLE;
  if (files < SIMILAR_FILES) return Infinity;
  if (sameAuthor) return title >= SIMILAR_TITLE ? SAME_AUTHOR.SIMILAR_TITLE : SAME_AUTHOR.OTHER_TITLE;
  if (title === 1) return OTHER_AUTHOR.SAME_TITLE;
  return size >= SIZE.UNIQUE ? OTHER_AUTHOR.OTHER_TITLE : Infinity;
}

/** Whether the commit is the patch with some edits. */
function isEdited(pair: Comparison): boolean {
  const { size, lines, title, files, sameAuthor, sameDate } = pair;
  const linesConfirmDate = size >= SIZE.DISTINCTIVE && lines >= EDITED_LINES.CONFIRMING_DATE;
  // The same edit in another file is another patch, unless the file was renamed on its way in.
  if (files === 0) return sameDate && linesConfirmDate && title >= SIMILAR_TITLE;
  // Anyone can copy an author line and a date from a commit.
  const isAuthorsMail = sameAuthor && (pair.namesSender || pair.wasDeliveredBefore);
  const isAppliedMail = sameDate && (isAuthorsMail || linesConfirmDate);
  const keepsEnough =
    title === 1 || lines >= EDITED_LINES.APPLIED_MAIL || (title >= SIMILAR_TITLE && lines > 0);
  return (isAppliedMail && keepsEnough) || lines >= linesNeeded(pair);
}

export function evidenceOfLines(pair: Comparison) {
  const { isLinked, isAfterMail, isWithinMaxWait, title, sameAuthor, sameLines } = pair;
  if (isLinked && (sameLines || supportsLink(pair))) return 'link';
  // A change that was committed long before the mail is being made again, unless the mail only shows it.
  const isTimely = isAfterMail || (title === 1 && sameAuthor);
  if (isTimely && pair.samePatchId) return 'patch-id';
  if (isTimely && sameLines && supportsSameLines(pair)) return 'same-lines';
  return isAfterMail && isWithinMaxWait && isEdited(pair) ? 'similar' : null;
}
