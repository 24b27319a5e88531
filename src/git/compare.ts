import { isSamePerson, type Person } from '../mail/person.ts';
import { baseName, isSameFile } from '../patch/diff/paths.ts';
import { changeSimilarity, titleSimilarity, type Sketch } from '../patch/similarity.ts';
import {
  LINES_KEPT,
  type CommitFingerprint,
  type Fingerprint,
  type PatchFingerprint,
} from './fingerprint.ts';
import {
  DISTINCTIVE_TITLE_WORDS,
  MAX_POSTED_LATE_MS,
  MAX_WAIT_MS,
  MAX_REWORK_WAIT_MS,
  FEWEST_EDITED_LINES,
  REWORKED,
  SIZE,
} from './thresholds.ts';

/** The share of a part's lines that the whole has too. Of a large whole, only a sample of the lines is known. */
export function shareWithin(part: Sketch, whole: Sketch, shared: Set<number>): number {
  const ceiling = whole[LINES_KEPT - 1] ?? Infinity;
  const known = part.filter((line) => line <= ceiling);
  if (known.length === 0 || known.length < Math.min(part.length, SIZE.DISTINCTIVE)) return 0;
  return known.filter((line) => shared.has(line)).length / known.length;
}

/** What the commit says of the mail's sender, and what the clocks say of the order of the two. */
function compareOrigins(patch: PatchFingerprint, commit: CommitFingerprint) {
  const { sender, isRelayed, date, delivered, authored } = patch;
  const hasAddress = ({ email }: Person) =>
    email !== null && email.toLowerCase() === sender.email?.toLowerCase();
  const people = [commit.author, commit.committer, ...commit.signers];
  const lateBy = (delivered ?? date ?? 0) - (commit.date ?? 0);
  return {
    namesSender: people.some(hasAddress) || people.some((person) => isSamePerson(person, sender)),
    hasClaimedAddress: people.some(hasAddress),
    hasSenderAddress: !isRelayed && people.some(hasAddress),
    wasDeliveredBefore: delivered !== null && lateBy <= 0,
    // People post what they have committed themselves, and a committer's clock may be slow.
    isRepost:
      lateBy > (authored === commit.authored ? MAX_POSTED_LATE_MS : 0) &&
      (isRelayed || !hasAddress(commit.committer)),
  };
}

/** Most pairs share only their author and their month, or some boilerplate. This turns them away before the costly comparison. */
export function mayRelate(patch: Fingerprint, commit: Fingerprint): boolean {
  if (patch.authored === commit.authored || patch.title === commit.title || patch.change === commit.change)
    return true;
  if (patch.messageIds.some((id) => commit.messageIds.includes(id))) return true;
  const hasFile = (name: string) => commit.files.some((path) => path.endsWith(name));
  if (!patch.files.map(baseName).some(hasFile)) return false;
  const hasTitle = (least: number) => titleSimilarity(patch.title, commit.title) >= least;
  const wait = (commit.date ?? 0) - (patch.date ?? 0);
  if (wait >= -MAX_POSTED_LATE_MS && wait <= MAX_REWORK_WAIT_MS)
    return changeSimilarity(patch.lines, commit.lines, Infinity) > 0 || hasTitle(REWORKED.TITLE);
  return changeSimilarity(patch.lines, commit.lines, LINES_KEPT) >= FEWEST_EDITED_LINES || hasTitle(1);
}

export function compare(patch: PatchFingerprint, commit: CommitFingerprint) {
  const sharedFiles = commit.files.filter((path) => patch.files.some((other) => isSameFile(path, other)));
  const shared = patch.files.filter((path) => sharedFiles.some((other) => isSameFile(path, other))).length;
  const inCommit = new Set(commit.lines);
  const sharedLines = patch.lines.filter((line) => inCommit.has(line));
  const isRevert = ({ title }: Fingerprint) => title.startsWith('revert ');
  const titleWords = patch.title.split(' ').length;
  const wait = patch.date === null || commit.date === null ? 0 : commit.date - patch.date;
  return {
    size: Math.min(patch.lines.length, commit.lines.length),
    sharedFiles,
    sharedLines,
    // These four are the shares that the patch and the commit have in common, from 0 to 1.
    lines: changeSimilarity(patch.lines, commit.lines, LINES_KEPT),
    context: changeSimilarity(patch.context, commit.context),
    files: shared / Math.max(patch.files.length, commit.files.length),
    title: isRevert(patch) === isRevert(commit) ? titleSimilarity(patch.title, commit.title) : 0,
    // These are the shares of one side that the other has too.
    patchLinesKept: shareWithin(patch.lines, commit.lines, inCommit),
    addedLinesKept: shareWithin(patch.added, commit.lines, inCommit),
    patchFilesKept: shared / patch.files.length,
    commitLinesProposed: shareWithin(commit.lines, patch.lines, new Set(sharedLines)),
    commitFilesProposed: sharedFiles.length / commit.files.length,
    sameLines: patch.change === commit.change,
    samePatchId: patch.patchId !== null && patch.patchId === commit.patchId,
    isLinked: patch.messageIds.some((id) => commit.messageIds.includes(id)),
    sameAuthor: isSamePerson(patch.author, commit.author),
    isSignedByAuthor: commit.signers.some((signer) => isSamePerson(signer, patch.author)),
    // `git am` keeps the mail's date, to the second.
    sameDate: patch.authored === commit.authored,
    /** From the mail to the commit, or null if the mail has no date. */
    wait: patch.date === null ? null : wait,
    isAfterMail: wait >= -MAX_POSTED_LATE_MS,
    isWithinMaxWait: wait <= MAX_WAIT_MS,
    wasSentBeforeCommit: wait >= 0,
    oneRevertsOther: commit.title === `revert ${patch.title}` || patch.title === `revert ${commit.title}`,
    titleWords,
    hasDistinctiveTitle: titleWords >= DISTINCTIVE_TITLE_WORDS,
    sharesNoContext:
      patch.context.length > 0 &&
      commit.context.length > 0 &&
      !patch.context.some((line) => commit.context.includes(line)),
    ...compareOrigins(patch, commit),
  };
}

export type Comparison = ReturnType<typeof compare>;
