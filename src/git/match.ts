import { isSamePerson } from '../mail/person.ts';
import { isSameFile } from '../patch/diff/paths.ts';
import { changeSimilarity, titleSimilarity } from '../patch/similarity.ts';
import { LINES_KEPT, type Fingerprint } from './fingerprint.ts';
import {
  CLOSE_TITLE,
  DISTINCTIVE_TITLE_WORDS,
  EDITED_LINES,
  LINKED,
  MAX_POSTED_LATE_MS,
  MAX_WAIT_MS,
  SIMILAR_CONTEXT,
  SIMILAR_FILES,
  SIMILAR_TITLE,
  SIZE,
} from './thresholds.ts';

export const EVIDENCE = ['link', 'patch-id', 'same-lines', 'similar'] as const;
export type Evidence = (typeof EVIDENCE)[number];

export interface Match {
  evidence: Evidence;
  /** The share of changed lines that the two have in common, in percent. */
  similarity: number;
  /** Of the patches that match one commit, the one with the highest closeness landed. */
  closeness: number;
}

/** Each criterion of `closeness` is from 0 to 100, and is one digit of a number in this base. */
const CLOSENESS_BASE = 101;

function compare(patch: Fingerprint, commit: Fingerprint) {
  const shared = patch.files.filter((path) => commit.files.some((other) => isSameFile(path, other))).length;
  const isRevert = ({ title }: Fingerprint) => title.startsWith('revert ');
  const wait = patch.date === null || commit.date === null ? 0 : commit.date - patch.date;
  return {
    size: Math.min(patch.lines.length, commit.lines.length),
    // These four are the shares that the patch and the commit have in common, from 0 to 1.
    lines: changeSimilarity(patch.lines, commit.lines, LINES_KEPT),
    context: changeSimilarity(patch.context, commit.context),
    files: shared / Math.max(patch.files.length, commit.files.length),
    title: isRevert(patch) === isRevert(commit) ? titleSimilarity(patch.title, commit.title) : 0,
    isLinked: patch.messageIds.some((id) => commit.messageIds.includes(id)),
    sameAuthor: isSamePerson(patch.author, commit.author),
    // `git am` keeps the mail's date, to the second.
    sameDate: patch.authored === commit.authored,
    isAfterMail: wait >= -MAX_POSTED_LATE_MS,
    isWithinMaxWait: wait <= MAX_WAIT_MS,
    wasSentBeforeCommit: wait >= 0,
    oneRevertsOther: commit.title === `revert ${patch.title}` || patch.title === `revert ${commit.title}`,
    hasDistinctiveTitle: patch.title.split(' ').length >= DISTINCTIVE_TITLE_WORDS,
    sharesNoContext:
      patch.context.length > 0 &&
      commit.context.length > 0 &&
      !patch.context.some((line) => commit.context.includes(line)),
  };
}

type Comparison = ReturnType<typeof compare>;

/** A Link may also point at a report, or at the patch that the commit fixes or reverts. */
function supportsLink({ lines, title, files, sameAuthor, sameDate }: Comparison): boolean {
  if (lines >= LINKED.LINES) return files > 0 || title >= SIMILAR_TITLE;
  if (!sameAuthor) return false;
  return sameDate || (files > 0 && (title >= LINKED.OWN_TITLE || lines >= LINKED.OWN_LINES));
}

/** The same few lines can be changed twice by chance, so a small change needs more evidence. */
function supportsSameLines(pair: Comparison): boolean {
  const { size, title, context, files, sameAuthor, sameDate, sharesNoContext, hasDistinctiveTitle } = pair;
  if (files < 1) return false;
  if (size >= SIZE.DISTINCTIVE) return true;
  // People use a title such as "Fix a leak" again, for the same line in the next function.
  if (sameAuthor && title === 1 && (sameDate || hasDistinctiveTitle || !sharesNoContext)) return true;
  return context >= SIMILAR_CONTEXT && (sameAuthor || title >= SIMILAR_TITLE);
}

/** The share of lines that an edited patch must keep, or Infinity if the rest differs too much for any. */
function linesNeeded({ size, title, files, context, sameAuthor }: Comparison): number {
  const { SMALL, SAME_AUTHOR, OTHER_AUTHOR } = EDITED_LINES;
  if (size < SIZE.DISTINCTIVE) {
    if (!sameAuthor || context < SIMILAR_CONTEXT || title < SIMILAR_TITLE) return Infinity;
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
  const isAppliedMail = sameDate && (sameAuthor || linesConfirmDate);
  const keepsEnough =
    title === 1 || lines >= EDITED_LINES.APPLIED_MAIL || (title >= SIMILAR_TITLE && lines > 0);
  return (isAppliedMail && keepsEnough) || lines >= linesNeeded(pair);
}

function evidenceOf(patch: Fingerprint, commit: Fingerprint, pair: Comparison): Evidence | null {
  const { isLinked, isAfterMail, isWithinMaxWait, title, sameAuthor } = pair;
  // A change of white space or of order has the same lines as its revert, and can have the same patch id.
  if (pair.oneRevertsOther && !(isLinked && pair.sameDate)) return null;
  const sameLines = patch.change === commit.change;
  if (isLinked && (sameLines || supportsLink(pair))) return 'link';
  // A change that was committed long before the mail is being made again, unless the mail only shows it.
  const isTimely = isAfterMail || (title === 1 && sameAuthor);
  if (isTimely && patch.patchId !== null && patch.patchId === commit.patchId) return 'patch-id';
  if (isTimely && sameLines && supportsSameLines(pair)) return 'same-lines';
  return isAfterMail && isWithinMaxWait && isEdited(pair) ? 'similar' : null;
}

/** Says why and how closely a commit matches a patch, or returns null if it does not. */
export function matchCommit(patch: Fingerprint, commit: Fingerprint): Match | null {
  const pair = compare(patch, commit);
  const evidence = evidenceOf(patch, commit, pair);
  if (evidence === null) return null;
  const similarity = patch.change === commit.change ? 100 : Math.min(99, Math.round(pair.lines * 100));
  const { sameAuthor, sameDate, wasSentBeforeCommit, title } = pair;
  const criteriaByPriority = [
    Number(evidence === 'link'),
    // Among identical copies the date says little: authors keep their first one through every revision.
    similarity === 100 ? 2 : Number(sameAuthor && sameDate),
    similarity,
    Number(sameAuthor),
    Number(wasSentBeforeCommit),
    Number(patch.patchId === commit.patchId),
    Math.round(title * 100),
  ];
  return {
    evidence,
    similarity,
    closeness: criteriaByPriority.reduce((sum, digit) => sum * CLOSENESS_BASE + digit),
  };
}
