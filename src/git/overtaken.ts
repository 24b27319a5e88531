// The rules for a patch that did not land, but that a later commit left with nothing to do.
import { isSamePerson } from '../mail/person.ts';
import { isSameFile } from '../patch/diff/paths.ts';
import { changeSimilarity, countShared } from '../patch/similarity.ts';
import { shareWithin } from './compare.ts';
import type { CommitFingerprint, PatchFingerprint } from './fingerprint.ts';
import { MAX_REWORK_WAIT_MS, MAX_WAIT_MS, OVERTAKEN, REWORKED, SIZE } from './thresholds.ts';

function measure(patch: PatchFingerprint, commit: CommitFingerprint, wait: number, sharedFiles: number) {
  const inCommit = new Set(commit.lines);
  const topicWords = countShared(patch.topic, commit.title.split(' '));
  return {
    patch,
    wait,
    // These are the shares of the patch that the commit has too.
    files: sharedFiles / patch.files.length,
    lines: shareWithin(patch.lines, commit.lines, inCommit),
    added: shareWithin(patch.added, commit.lines, inCommit),
    removed: shareWithin(patch.removed, commit.lines, inCommit),
    topic: topicWords / (patch.topic.length || 1),
    topicWords,
    context: changeSimilarity(patch.context, commit.context),
    isSweeping: sharedFiles < commit.files.length * OVERTAKEN.COMMIT_FILES,
    sameAuthor: isSamePerson(patch.author, commit.author),
    wasWrittenLater: (commit.authored ?? 0) >= (patch.date ?? 0),
    sameTitle: patch.title === commit.title,
    onlyCommitReverts: commit.title.startsWith('revert ') && !patch.title.includes('revert'),
  };
}

type Measures = ReturnType<typeof measure>;

/** A commit with the same aim replaced the lines that the patch replaces. Any other commit only conflicts with it. */
function replacesLines(pair: Measures): boolean {
  const { patch, wait, files, removed, added, topicWords, sameAuthor } = pair;
  if (files < REWORKED.CONTAINED || removed < REWORKED.CONTAINED) return false;
  const hasSameAim = topicWords > 0 || added >= OVERTAKEN.SOME_ADDED;
  if (!hasSameAim || patch.removedShare < OVERTAKEN.REMOVED) return false;
  if (patch.removed.length >= SIZE.DISTINCTIVE) return true;
  // Two people can change the same few lines for different ends, and a change to the whole tree touches them in passing.
  return sameAuthor && wait <= OVERTAKEN.SMALL_WAIT_MS && !pair.isSweeping;
}

/** What the patch adds is there now. */
function addsLines({ patch, wait, files, added, lines, context }: Measures): boolean {
  if (Math.min(files, added) < REWORKED.CONTAINED || lines < REWORKED.KEPT_LINES) return false;
  if (patch.added.length >= SIZE.DISTINCTIVE) return true;
  return wait <= OVERTAKEN.SMALL_WAIT_MS && context >= REWORKED.REDONE_CONTEXT;
}

/** The commit's title says what the patch's does, and it works at the same place. */
function doesSameJob(pair: Measures): boolean {
  const { wait, files, topic, topicWords, lines, context, sameAuthor } = pair;
  if (files < REWORKED.CONTAINED || topic < OVERTAKEN.TOPIC || topicWords < OVERTAKEN.TOPIC_WORDS)
    return false;
  // A revert quotes the title of the job that it undoes.
  if (pair.onlyCommitReverts) return false;
  // A patch under the title of one that is still waiting often goes on from it.
  if (!pair.wasWrittenLater && lines < REWORKED.KEPT_LINES) return false;
  if (sameAuthor && wait <= MAX_REWORK_WAIT_MS && topicWords >= OVERTAKEN.TOPIC_WORDS_ALONE) return true;
  return wait <= OVERTAKEN.SMALL_WAIT_MS && Math.max(lines, context) >= REWORKED.REDONE_CONTEXT;
}

/** The patch's new files exist now. Names such as test04.c are taken in turn, so lines and title must agree too. */
function createsFiles({ patch, lines, topicWords, sameTitle }: Measures): boolean {
  if (patch.creates.length === 0) return false;
  return sameTitle ? lines >= REWORKED.SOME_LINES : topicWords > 0 && lines >= REWORKED.KEPT_LINES;
}

/** Whether a commit that came after the patch did its job, or replaced the code that it changes. */
export function overtakes(commit: CommitFingerprint, patch: PatchFingerprint): boolean {
  const wait = (commit.date ?? 0) - (patch.date ?? Infinity);
  if (wait < 0 || wait > MAX_WAIT_MS) return false;
  const isInCommit = (path: string) => commit.files.some((other) => isSameFile(path, other));
  const sharedFiles = patch.files.filter(isInCommit).length;
  if (sharedFiles < patch.files.length * OVERTAKEN.FILES_IF_CREATED || !patch.creates.every(isInCommit))
    return false;
  const pair = measure(patch, commit, wait, sharedFiles);
  return replacesLines(pair) || addsLines(pair) || doesSameJob(pair) || createsFiles(pair);
}
