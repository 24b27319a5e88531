import { isSamePerson } from '../mail/person.ts';
import { baseName } from '../patch/diff/paths.ts';
import { changeSimilarity, countShared, titleSimilarity } from '../patch/similarity.ts';
import type { Aliases } from './aliases.ts';
import { originOf } from './mail-facts.ts';
import { messageIdsOf, type SeriesPatchFingerprint, type SeriesFingerprint } from './series-fingerprint.ts';
import {
  BY_ANOTHER_ADDRESS,
  BY_PATCH,
  DISTINCTIVE_TITLE_WORDS,
  MAX_COMPARED,
  WINDOW_MS,
} from './thresholds.ts';

export function hasDistinctiveTitle({ title }: { title: string }): boolean {
  return title.split(' ').length >= DISTINCTIVE_TITLE_WORDS;
}

/** The sender of a series, and then the author whom that sender named. */
function peopleOf({ people, messageId, relay }: SeriesFingerprint, aliases: Aliases): string[] {
  return people.map((from, at) =>
    aliases.personOf(originOf({ from, messageId, relay: at === 0 ? relay : undefined })),
  );
}

/** Measures what two series have in common. */
export function compare(later: SeriesFingerprint, earlier: SeriesFingerprint, aliases: Aliases) {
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
  const [[laterSender = ''], earlierPeople] = [peopleOf(later, aliases), peopleOf(earlier, aliases)];
  const sameSender = earlierPeople.includes(laterSender);
  const isAmongEarlier = (ids?: string[]) => !!ids && countShared(ids, messageIdsOf(earlier)) > 0;
  const saysSupersedes = isAmongEarlier(later.supersedes);
  const creditsAuthor = !!later.basedOn?.some((a) => earlier.people.some((b) => isSamePerson(a, b)));
  const isSameWork = touchesSameFile && lines >= BY_ANOTHER_ADDRESS.LINES;
  const claimsSamePerson =
    sameSender || later.people.some((a) => earlier.people.some((b) => isSamePerson(a, b)));
  return {
    later,
    earlier,
    gap,
    isRecent: gap <= WINDOW_MS.RECENT,
    // Equal dates say nothing of when mails were sent.
    isTooSoonToRevise: gap > 0 && gap < WINDOW_MS.TOO_SOON_TO_REVISE,
    /** The later series comes from the earlier one's sender, or from the author whom that sender named. */
    sameSender,
    /** Both series come from one person's addresses, whatever authors they name. */
    sameOrigin: earlierPeople[0] === laterSender,
    claimsSamePerson,
    saysSupersedes,
    creditsAuthor,
    /** The later series names a mail of the earlier one, or credits its author. */
    namesEarlier: saysSupersedes || isAmongEarlier(later.links) || (creditsAuthor && !sameSender),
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

export type Comparison = ReturnType<typeof compare>;

/** Whether the pair has at least each share that is given. */
export function shares(pair: Comparison, least: { LINES?: number; FILES?: number; TITLE?: number }): boolean {
  const { LINES = 0, FILES = 0, TITLE = 0 } = least;
  return pair.lines >= LINES && pair.files >= FILES && pair.title >= TITLE;
}

/** Two new tests share their boilerplate and a Makefile, but each also has a file that the other lacks. */
function haveNestedFiles(a: SeriesPatchFingerprint, b: SeriesPatchFingerprint): boolean {
  const [ofA = [], ofB = []] = [a, b].map(({ files }) => [...new Set(files.map(baseName))]);
  return countShared(ofA, ofB) === Math.min(ofA.length, ofB.length);
}

/** What two patches have in common. `isSmall` says that the change could have been made twice by chance. */
interface Likeness {
  lines: number;
  title: number;
  isSmall: boolean;
}

function isNamedVersion(
  { lines, title, isSmall }: Likeness,
  before: SeriesPatchFingerprint,
  pair: Comparison,
): boolean {
  if (!pair.namesEarlier) return false;
  if (title >= BY_PATCH.SIMILAR_TITLE) return lines >= BY_PATCH.LINES_IF_NAMED;
  if (isSmall) return lines >= BY_PATCH.LINES && (pair.isRecent || before.sketch.length !== 1);
  const isOnlyLinked = !pair.sameSender && !pair.saysSupersedes && !pair.creditsAuthor;
  return lines >= (isOnlyLinked ? BY_PATCH.LINES_IF_ONLY_LINKED : BY_PATCH.LINES_IF_NAMED);
}

function isAuthorsVersion({ lines, title, isSmall }: Likeness, pair: Comparison): boolean {
  if (!pair.claimsSamePerson) return false;
  const isSoon = pair.gap <= WINDOW_MS.SIMILAR;
  // Months later, the same small fix under nearly the same title is for another function.
  if (isSmall && (isSoon ? title < BY_PATCH.SIMILAR_TITLE : title < 1)) return false;
  if (lines >= BY_PATCH.LINES) return true;
  const isReworded = lines >= BY_PATCH.REWORDED.LINES && title >= BY_PATCH.REWORDED.TITLE;
  if (isReworded && pair.gap <= WINDOW_MS.COMPARED) return true;
  return pair.sameSender && pair.versionRises && isSoon && title >= BY_PATCH.SIMILAR_TITLE;
}

const isRevert = ({ title }: SeriesPatchFingerprint) => /\brevert\b/.test(title);

/** Whether a later patch in one of the same files is a version of an earlier one, whatever their titles. */
function isVersionOf(
  after: SeriesPatchFingerprint,
  before: SeriesPatchFingerprint,
  pair: Comparison,
): boolean {
  const lines = changeSimilarity(after.sketch, before.sketch);
  if (lines < BY_PATCH.FEWEST_LINES || isRevert(after) !== isRevert(before)) return false;
  const isInSameFiles = after.title === before.title || haveNestedFiles(after, before);
  if (!isInSameFiles && lines < BY_PATCH.LINES_IF_FILES_DIFFER) return false;
  const likeness = {
    lines,
    title: titleSimilarity(after.title, before.title),
    isSmall: before.sketch.length < BY_PATCH.DISTINCTIVE_LINES,
  };
  return isNamedVersion(likeness, before, pair) || isAuthorsVersion(likeness, pair);
}

/** The earlier patches whose changes come again. */
export function similarPatches(pair: Comparison): SeriesPatchFingerprint[] {
  if (!pair.claimsSamePerson && !pair.namesEarlier) return [];
  const candidates = pair.later.patches.slice(0, MAX_COMPARED.PATCHES);
  return pair.earlier.patches
    .slice(0, MAX_COMPARED.PATCHES)
    .filter((before) =>
      candidates.some(
        (after) =>
          after.files.some((path) => before.files.includes(path)) && isVersionOf(after, before, pair),
      ),
    );
}
