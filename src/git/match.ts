import { compare, mayRelate, type Comparison } from './compare.ts';
import type { CommitFingerprint, PatchFingerprint } from './fingerprint.ts';
import { overtakes } from './overtaken.ts';
import { sourceOfMerge, type PullTarget } from './pull-target.ts';
import {
  containsPatch,
  holdsAddedLines,
  isPieceOfPatch,
  keepsAuthorDate,
  keepsPlace,
  keepsTitle,
  redoesPatch,
} from './rework-rules.ts';
import { evidenceOfLines, supportsSameLines } from './rules.ts';
import { CLOSE_TITLE, EDITED_LINES, MAX_REWORK_WAIT_MS, REWORKED, SIZE } from './thresholds.ts';

export const EVIDENCE = [
  'link',
  'patch-id',
  'same-lines',
  'similar',
  'contained',
  'author-date',
  'title',
  'same-place',
  'split',
  'merge',
  'fast-forward',
  'correction',
] as const;
export type Evidence = (typeof EVIDENCE)[number];
/** A patch that was `overtaken` is closed, but neither it nor a revision of it need have landed. */
export type MatchEvidence = Evidence | 'overtaken';

/** How a mail relates to a commit. choose.ts turns these into landings. */
export type Relation =
  /** The commit is the patch, perhaps edited. */
  | 'whole'
  /** The commit is the patch, rewritten or widened, unless a closer patch or commit is known. */
  | 'reworked'
  /** The commit has the patch's few lines, which counts only beside a patch that was sent with it. */
  | 'fixup'
  /** The commit is a piece of the patch, which counts only if other commits have the rest. */
  | 'piece'
  /** The patch cannot be the commit's source, but may repeat the patch that is. */
  | 'copy'
  /** The commit changes the same place in another way, which counts only if it came from the sender's later patch. */
  | 'redone'
  /** The commit did the patch's job, or replaced the code that it changes. */
  | 'overtaken'
  /** The commit undoes the patch. */
  | 'undo'
  | 'pull';

/** What is needed to weigh several patches of one commit, or several commits of one patch. */
export interface Overlap {
  /** Equal for patches that make the same change. */
  identity: string | null;
  hasCloseTitle: boolean;
  /** The patch is the commit once more, even if the patch that landed is not. */
  repeatsCommit: boolean;
  /** The commit may be the author's next attempt at the patch. */
  isRedone: boolean;
  /** The commit leaves the patch with nothing to do. */
  isOvertaken: boolean;
  /** The patch may be one of several that were squashed. */
  isContained: boolean;
  /** The commit may be one of several that the patch was split into. */
  isPiece: boolean;
  /** The share of the patch's lines that the commit has. */
  share: number;
  patchFiles: number;
  /** The changed lines and the files that both have. Both are empty if the commit has no others. */
  lines: number[];
  files: string[];
}

export interface Match {
  relation: Relation;
  evidence: MatchEvidence;
  /** The share of changed lines that the two have in common, in percent. */
  similarity: number;
  /** Of the patches that match one commit, the one with the highest closeness landed. */
  closeness: number;
  overlap: Overlap | null;
}

export const OVERTAKEN_MATCH: Match = {
  relation: 'overtaken',
  evidence: 'overtaken',
  similarity: 0,
  closeness: 0,
  overlap: null,
};

function matchPull(pull: PullTarget, mail: PatchFingerprint, commit: CommitFingerprint): Match | null {
  const { tip, source } = pull;
  const wait = (commit.date ?? 0) - (mail.date ?? Infinity);
  // A branch's name is used again and again, so it counts only for a request that names no commit.
  const isNamed =
    tip === null
      ? commit.isMerge &&
        source !== null &&
        source === sourceOfMerge(commit.title) &&
        wait >= 0 &&
        wait <= MAX_REWORK_WAIT_MS
      : commit.tips.some((id) => id.startsWith(tip));
  const isLinked = commit.isMerge && mail.messageIds.some((id) => commit.messageIds.includes(id));
  if (!isNamed && !isLinked) return null;
  const evidence = commit.isMerge ? 'merge' : 'fast-forward';
  return { relation: 'pull', evidence, similarity: 100, closeness: 0, overlap: null };
}

const MOST_CREDIBLE = 5;

/** Ranks how sure it is that the mail is not a copy, which anyone can make of a patch or of a commit. */
function credibility({ hasSenderAddress, wasDeliveredBefore, namesSender, isRepost }: Comparison): number {
  if (wasDeliveredBefore) return MOST_CREDIBLE;
  if (hasSenderAddress) return MOST_CREDIBLE - Number(isRepost);
  return 2 * Number(namesSender) + Number(!isRepost);
}

function closenessOf(pair: Comparison, relation: Relation, evidence: Evidence, similarity: number): number {
  const { sameAuthor, sameDate, wasSentBeforeCommit, title } = pair;
  const criteriaByPriority: [value: number | boolean, highest: number][] = [
    [evidence === 'link', 1],
    [credibility(pair), MOST_CREDIBLE],
    [relation === 'whole' ? 2 : relation === 'reworked', 2],
    // Among identical copies the date says little: authors keep their first one through every revision.
    [similarity === 100 ? 2 : sameAuthor && sameDate, 2],
    [similarity, 100],
    [pair.namesSender, 1],
    [sameAuthor, 1],
    [wasSentBeforeCommit, 1],
    [Number(pair.hasSenderAddress) + Number(pair.hasClaimedAddress), 2],
    [pair.samePatchId, 1],
    [Math.round(title * 100), 100],
  ];
  return criteriaByPriority.reduce((sum, [value, highest]) => sum * (highest + 1) + Number(value), 0);
}

function relate(pair: Comparison): [Relation, Evidence] | null {
  const evidence = evidenceOfLines(pair);
  if (evidence !== null) return ['whole', evidence];
  if (containsPatch(pair)) return ['reworked', 'contained'];
  if (keepsAuthorDate(pair)) return ['reworked', 'author-date'];
  if (keepsTitle(pair)) return ['reworked', 'title'];
  if (isPieceOfPatch(pair)) return ['piece', 'split'];
  if (keepsPlace(pair)) return ['reworked', 'same-place'];
  if (holdsAddedLines(pair)) return ['fixup', 'contained'];
  const resembles = pair.title === 1 || pair.sameDate || pair.lines >= EDITED_LINES.APPLIED_MAIL;
  if (!pair.samePatchId && !(resembles && pair.files > 0))
    return redoesPatch(pair) ? ['redone', 'same-place'] : null;
  return ['copy', pair.samePatchId ? 'patch-id' : 'similar'];
}

function overlapOf(patch: PatchFingerprint, pair: Comparison, isOvertaken: boolean): Overlap {
  const { sameLines, samePatchId, size, title, lines, files } = pair;
  const isNearCopy = title === 1 && files === 1 && size >= SIZE.DISTINCTIVE && lines >= REWORKED.CONTAINED;
  return {
    identity:
      patch.lines.length >= SIZE.DISTINCTIVE && pair.patchFilesKept > 0 ? patch.change : patch.patchId,
    hasCloseTitle: title >= CLOSE_TITLE,
    repeatsCommit: samePatchId || (sameLines && supportsSameLines(pair)) || isNearCopy,
    isRedone: redoesPatch(pair),
    isOvertaken,
    isContained: !sameLines && holdsAddedLines(pair),
    isPiece: !sameLines && isPieceOfPatch(pair),
    share: pair.patchLinesKept,
    patchFiles: patch.files.length,
    lines: sameLines ? [] : pair.sharedLines,
    files: sameLines ? [] : pair.sharedFiles,
  };
}

/** Says how, why and how closely a commit matches a patch or a pull request, or returns null if it does not. */
export function matchCommit(patch: PatchFingerprint, commit: CommitFingerprint): Match | null {
  if (patch.pull) return matchPull(patch.pull, patch, commit);
  if (commit.files.length === 0 || patch.files.length === 0) return null;
  const isInverse = commit.change === patch.inverse && commit.change !== patch.change;
  const undoes = isInverse || commit.title === `revert ${patch.title}`;
  const isOvertaken = !undoes && overtakes(commit, patch);
  if (!undoes && !mayRelate(patch, commit)) return isOvertaken ? OVERTAKEN_MATCH : null;
  const pair = compare(patch, commit);
  // A change of white space or of order has the same lines as its revert, and can have the same patch id.
  if ((undoes || pair.oneRevertsOther) && !(pair.isLinked && pair.sameDate))
    return undoes
      ? { relation: 'undo', evidence: 'similar', similarity: 0, closeness: 0, overlap: null }
      : null;
  const [relation, evidence] = relate(pair) ?? [];
  if (!relation || !evidence) return isOvertaken ? OVERTAKEN_MATCH : null;
  const similarity = pair.sameLines ? 100 : Math.min(99, Math.round(pair.lines * 100));
  const closeness = closenessOf(pair, relation, evidence, similarity);
  return { relation, evidence, similarity, closeness, overlap: overlapOf(patch, pair, isOvertaken) };
}
