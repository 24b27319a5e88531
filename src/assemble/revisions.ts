import { isSamePerson } from '../mail/person.ts';
import type { Aliases } from './aliases.ts';
import { byDate, originOf } from './mail-facts.ts';
import { baseName } from '../patch/diff/paths.ts';
import type { SeriesFingerprint } from './series-fingerprint.ts';
import { changeSimilarity, countShared, titleSimilarity } from '../patch/similarity.ts';
import {
  BY_ANOTHER_ADDRESS,
  BY_CIRCUMSTANCE,
  BY_REPLY,
  BY_SIMILARITY,
  BY_TITLE,
  DISTINCTIVE_TITLE_WORDS,
  FEW_RESENT_PATCHES,
  SUPERSEDES,
  WINDOW_MS,
} from './thresholds.ts';

/** A link by `circumstance` counts only when no better link is found. */
export type RevisionEvidence = 'change-id' | 'title' | 'reply' | 'similarity' | 'circumstance';

export interface Revision {
  evidence: RevisionEvidence;
  /** The earlier patches that were sent again; null when the whole series was. */
  patches: number[] | null;
}

function hasDistinctiveTitle({ title }: { title: string }): boolean {
  return title.split(' ').length >= DISTINCTIVE_TITLE_WORDS;
}

/** Whether the later series comes from the earlier one's sender, or from the author whom that sender named. */
function hasSameSender(later: SeriesFingerprint, earlier: SeriesFingerprint, aliases: Aliases): boolean {
  const keysOf = ({ people, messageId, relay }: SeriesFingerprint) =>
    people.map((from, at) =>
      aliases.personOf(originOf({ from, messageId, relay: at === 0 ? relay : undefined })),
    );
  return keysOf(earlier).includes(keysOf(later)[0] ?? '');
}

function compare(later: SeriesFingerprint, earlier: SeriesFingerprint, aliases: Aliases) {
  const baseNames = ({ files }: SeriesFingerprint) => files.map(baseName);
  const laterTitles = new Set([later, ...later.patches].map(({ title }) => title));
  const sharedFiles = countShared(later.files, earlier.files);
  const gap = (later.date ?? 0) - (earlier.date ?? 0);
  const hasHigherNumber = later.version > earlier.version;
  // Numbering starts again when an RFC becomes a patch.
  const versionRises = hasHigherNumber || (earlier.isRfc && !later.isRfc);
  const lines = changeSimilarity(later.sketch, earlier.sketch);
  const touchesSameFile =
    sharedFiles > 0 || (hasHigherNumber && countShared(baseNames(later), baseNames(earlier)) > 0);
  const sameSender = hasSameSender(later, earlier, aliases);
  const isSameWork = touchesSameFile && lines >= BY_ANOTHER_ADDRESS.LINES;
  const claimsSamePerson = later.people.some((a) => earlier.people.some((b) => isSamePerson(a, b)));
  return {
    later,
    earlier,
    gap,
    isRecent: gap <= WINDOW_MS.RECENT,
    // Equal dates say nothing of when mails were sent.
    isTooSoonToRevise: gap > 0 && gap < WINDOW_MS.TOO_SOON_TO_REVISE,
    sameSender,
    isSameWork,
    samePerson: sameSender || (claimsSamePerson && isSameWork),
    hasHigherNumber,
    versionRises,
    isNextVersion: versionRises && Math.floor(later.version) <= Math.floor(earlier.version) + 1,
    isReply: later.answers === earlier.messageId,
    sameTitle: earlier.title !== '' && later.title === earlier.title,
    /** The earlier patches whose titles come again. */
    resent: earlier.patches.filter(({ title }) => title !== '' && laterTitles.has(title)),
    // These three are the shares that the two series have in common, from 0 to 1.
    title: titleSimilarity(later.title, earlier.title),
    lines,
    files: sharedFiles / (Math.max(later.files.length, earlier.files.length) || 1),
    touchesSameFile,
  };
}

type Comparison = ReturnType<typeof compare>;

/** Whether the pair has at least each share that is given. */
function shares(pair: Comparison, least: { LINES?: number; FILES?: number; TITLE?: number }): boolean {
  const { LINES = 0, FILES = 0, TITLE = 0 } = least;
  return pair.lines >= LINES && pair.files >= FILES && pair.title >= TITLE;
}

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
  if (!pair.isRecent) return gap <= WINDOW_MS.SIMILAR && shares(pair, BY_CIRCUMSTANCE.LATE);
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

function evidenceFor(pair: Comparison): RevisionEvidence | null {
  const hasSameChangeId = pair.later.changeId !== null && pair.later.changeId === pair.earlier.changeId;
  if (hasSameChangeId && (pair.sameSender || pair.isSameWork)) return 'change-id';
  if (matchesByTitle(pair)) return 'title';
  if (!pair.samePerson) return isTakenOver(pair) ? 'circumstance' : null;
  // Some people write "v1", "v2" and "v3" for the parts of one sending.
  if (pair.isTooSoonToRevise) return matchesBySimilarity(pair) ? 'similarity' : null;
  if (matchesByReply(pair)) return 'reply';
  if (matchesBySimilarity(pair)) return 'similarity';
  return matchesByCircumstance(pair) ? 'circumstance' : null;
}

function supersedesWholeSeries(pair: Comparison): boolean {
  const { later, earlier, resent, versionRises, lines } = pair;
  const count = earlier.patches.length;
  if (count <= 1 || resent.length === count) return true;
  // Titles are easy to copy, so another person's series must repeat much of the change.
  if (!pair.sameSender && lines < SUPERSEDES.LINES_FROM_ANOTHER_ADDRESS) return false;
  // A fragment supersedes patches that it does not repeat only as a higher version of another fragment.
  if (later.isFragment && !(earlier.isFragment && versionRises)) return false;
  if (resent.length > count * SUPERSEDES.RESENT_PATCHES) return true;
  const hadCover = earlier.title !== earlier.patches[0]?.title;
  if (pair.sameTitle && hadCover && !later.borrowsTitle) return true;

  if (!versionRises || later.patches.length <= 1) return false;
  if (lines >= SUPERSEDES.LINES) return true;
  // A series that takes in a patch from elsewhere has version numbers of its own.
  const continuesNumbering =
    pair.samePerson &&
    (pair.isNextVersion || resent.length === 0 || lines >= SUPERSEDES.LINES_IF_VERSION_SKIPS);
  const isLargeEnough = later.patches.length >= count * SUPERSEDES.SIZE;
  return isLargeEnough && (continuesNumbering || pair.title >= SUPERSEDES.TITLE);
}

/** The patches that were sent again or, when one patch came back under a new title, the likeliest. */
function resentPatches({ later, earlier, resent }: Comparison): number[] {
  if (resent.length > 0) return resent.map(({ id }) => id);
  const [likeliest] = earlier.patches
    .map(({ id, title }) => ({ id, similarity: titleSimilarity(later.title, title) }))
    .sort((a, b) => b.similarity - a.similarity);
  return likeliest && likeliest.similarity >= SUPERSEDES.TITLE ? [likeliest.id] : [];
}

/** Whether `a` comes after `b`, so that `a` is the one that could revise the other. */
export function isLater(a: SeriesFingerprint, b: SeriesFingerprint): boolean {
  // A higher version sent in reply is the later one, whatever its sender's clock said.
  const [higher, lower] = a.version > b.version ? [a, b] : [b, a];
  if (a.version !== b.version && higher.answers === lower.messageId) return higher === a;
  const isUndated = a.date === null || b.date === null || a.date === b.date;
  return ((isUndated ? a.version - b.version : 0) || byDate(a, b)) > 0;
}

/** Says why `later` is a revision of `earlier` and which patches it supersedes, or returns null. */
export function findRevision(
  later: SeriesFingerprint,
  earlier: SeriesFingerprint,
  aliases: Aliases,
): Revision | null {
  // A backport repeats a patch without replacing it.
  if (later.branch !== earlier.branch) return null;
  const pair = compare(later, earlier, aliases);
  const evidence = evidenceFor(pair);
  if (evidence === null) return null;
  const isWhole = (evidence === 'change-id' && pair.sameSender) || supersedesWholeSeries(pair);
  return { evidence, patches: isWhole ? null : resentPatches(pair) };
}
