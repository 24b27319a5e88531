import { isSamePerson } from '../mail/person.ts';
import { isSameFile } from '../patch/diff/paths.ts';
import { changeSimilarity, titleSimilarity } from '../patch/similarity.ts';
import { LINES_KEPT, type Fingerprint } from './fingerprint.ts';

export const EVIDENCE = ['link', 'patch-id', 'same-lines', 'similar'] as const;
export type Evidence = (typeof EVIDENCE)[number];

export interface Match {
  evidence: Evidence;
  /** The share of changed lines that the two have in common, in percent. */
  similarity: number;
  /** Of the patches that match one commit, the highest is the one that landed. */
  closeness: number;
}

const DAY_MS = 86_400_000;
/** Maintainers post what they have just committed, and clocks are wrong. */
const POSTED_LATE_MS = 2 * DAY_MS;
const LONGEST_WAIT_MS = 730 * DAY_MS;
/** Fewer changed lines than this recur by chance. */
const TELLING_LINES = 6;
/** This many make a change its own, whoever commits it and whatever its files are called. */
const UNIQUE_LINES = 20;
/** A title of this many words is not used twice. */
const TELLING_WORDS = 6;

function compare(patch: Fingerprint, commit: Fingerprint) {
  const shared = patch.files.filter((path) => commit.files.some((other) => isSameFile(path, other))).length;
  const isRevert = ({ title }: Fingerprint) => title.startsWith('revert ');
  const wait = patch.date === null || commit.date === null ? 0 : commit.date - patch.date;
  return {
    size: Math.min(patch.lines.length, commit.lines.length),
    lines: changeSimilarity(patch.lines, commit.lines, LINES_KEPT),
    context: changeSimilarity(patch.context, commit.context),
    files: shared / Math.max(patch.files.length, commit.files.length),
    title: isRevert(patch) === isRevert(commit) ? titleSimilarity(patch.title, commit.title) : 0,
    isLinked: patch.messageIds.some((id) => commit.messageIds.includes(id)),
    sameAuthor: isSamePerson(patch.author, commit.author),
    // `git am` keeps the mail's date, to the second.
    sameDate: patch.authored === commit.authored,
    isAfterMail: wait >= -POSTED_LATE_MS,
    isSoon: wait <= LONGEST_WAIT_MS,
    wasSent: wait >= 0,
    isUndoing: commit.title === `revert ${patch.title}` || patch.title === `revert ${commit.title}`,
    hasTellingTitle: patch.title.split(' ').length >= TELLING_WORDS,
    isElsewhere:
      patch.context.length > 0 &&
      commit.context.length > 0 &&
      !patch.context.some((line) => commit.context.includes(line)),
  };
}

type Likeness = ReturnType<typeof compare>;

/** A Link may also point at a report, or at the patch that the commit fixes or reverts. */
function supportsLink({ lines, title, files, sameAuthor, sameDate }: Likeness): boolean {
  if (lines >= 0.5) return files > 0 || title >= 0.5;
  return sameAuthor && (sameDate || (files > 0 && (title >= 0.8 || lines >= 0.25)));
}

function supportsSameLines(likeness: Likeness): boolean {
  const { size, title, context, files, sameAuthor, sameDate, isElsewhere, hasTellingTitle } = likeness;
  if (files < 1) return false;
  if (size >= TELLING_LINES) return true;
  // People use a title such as "Fix a leak" again, for the same line in the next function.
  if (sameAuthor && title === 1 && (sameDate || hasTellingTitle || !isElsewhere)) return true;
  return context >= 0.3 && (sameAuthor || title >= 0.5);
}

function isEdited({ size, lines, title, files, context, sameAuthor, sameDate }: Likeness): boolean {
  const isSameMail = sameDate && (sameAuthor || (size >= TELLING_LINES && lines >= 0.5));
  // The same edit in another file is another patch, unless the file was renamed on its way in.
  if (files === 0) return size >= TELLING_LINES && lines >= 0.5 && isSameMail && title >= 0.5;
  if (isSameMail && (title === 1 || lines >= 0.3 || (title >= 0.5 && lines > 0))) return true;
  if (size < TELLING_LINES)
    return sameAuthor && context >= 0.3 && title >= 0.5 && lines >= (title >= 0.75 ? 0.3 : 0.5);
  if (sameAuthor)
    return lines >= (title === 1 ? 0.3 : title >= 0.5 ? 0.5 : 0.7) && (title === 1 || files >= 0.5);
  return files >= 0.5 && lines >= (title === 1 ? 0.6 : size >= UNIQUE_LINES ? 0.85 : Infinity);
}

function evidenceOf(patch: Fingerprint, commit: Fingerprint, likeness: Likeness): Evidence | null {
  const { isLinked, isAfterMail, isSoon, title, sameAuthor } = likeness;
  // A change of white space or of order has the same lines as its revert, and can have the same patch id.
  if (likeness.isUndoing && !(isLinked && likeness.sameDate)) return null;
  const sameLines = patch.change === commit.change;
  if (isLinked && (sameLines || supportsLink(likeness))) return 'link';
  // A change that was committed long before the mail is being made again, unless the mail only shows it.
  const isTimely = isAfterMail || (title === 1 && sameAuthor);
  if (isTimely && patch.patchId !== null && patch.patchId === commit.patchId) return 'patch-id';
  if (isTimely && sameLines && supportsSameLines(likeness)) return 'same-lines';
  return isAfterMail && isSoon && isEdited(likeness) ? 'similar' : null;
}

/** Null when the commit is not this patch. */
export function matchCommit(patch: Fingerprint, commit: Fingerprint): Match | null {
  const likeness = compare(patch, commit);
  const evidence = evidenceOf(patch, commit, likeness);
  if (evidence === null) return null;
  const similarity = patch.change === commit.change ? 100 : Math.min(99, Math.round(likeness.lines * 100));
  const { sameAuthor, sameDate, wasSent, title } = likeness;
  const weightiestFirst = [
    Number(evidence === 'link'),
    // Among identical copies the date says little: authors keep their first one through every revision.
    similarity === 100 ? 2 : Number(sameAuthor && sameDate),
    similarity,
    Number(sameAuthor),
    Number(wasSent),
    Number(patch.patchId === commit.patchId),
    Math.round(title * 100),
  ];
  return { evidence, similarity, closeness: weightiestFirst.reduce((sum, digit) => sum * 101 + digit) };
}
