import { isSamePerson } from '../mail/person.ts';
import { byDate } from './post.ts';
import type { Profile } from './profile.ts';
import { changeSimilarity, countShared, titleSimilarity } from './similarity.ts';

export type RevisionEvidence = 'change-id' | 'title' | 'reply' | 'similarity';

export interface Revision {
  evidence: RevisionEvidence;
  /** The earlier patches that were sent again; null when the whole series was. */
  patches: number[] | null;
}

const DAY_MS = 86_400_000;
/** Series further apart than this are never compared. */
export const MAX_REVISION_GAP_MS = 400 * DAY_MS;
const MAX_DAYS_BY_SIMILARITY = 120;
const MAX_DAYS_BY_WEAK_SIMILARITY = 30;
/** A title this long is not one that two patches get by chance. */
const DISTINCTIVE_WORDS = 5;

function compare(later: Profile, earlier: Profile) {
  const baseNames = ({ files }: Profile) => files.map((path) => path.slice(path.lastIndexOf('/') + 1));
  const laterTitles = new Set([later, ...later.patches].map(({ title }) => title));
  const sharedFiles = countShared(later.files, earlier.files);
  return {
    days: ((later.date ?? 0) - (earlier.date ?? 0)) / DAY_MS,
    samePerson: later.people.some((a) => earlier.people.some((b) => isSamePerson(a, b))),
    // Numbering starts again when an RFC becomes a patch.
    rises: later.version > earlier.version || (earlier.isRfc && !later.isRfc),
    sameTitle: earlier.title !== '' && later.title === earlier.title,
    resent: earlier.patches.filter(({ title }) => title !== '' && laterTitles.has(title)),
    titles: titleSimilarity(later.title, earlier.title),
    changes: changeSimilarity(later.sketch, earlier.sketch),
    files: sharedFiles / (Math.max(later.files.length, earlier.files.length) || 1),
    touchesSameFile:
      sharedFiles > 0 ||
      (later.version > earlier.version && countShared(baseNames(later), baseNames(earlier)) > 0),
  };
}

type Comparison = ReturnType<typeof compare>;

function matchesByTitle(later: Profile, earlier: Profile, pair: Comparison): boolean {
  if (!pair.sameTitle && pair.resent.length === 0) return false;
  const isDistinctive = [...(pair.sameTitle ? [earlier] : []), ...pair.resent].some(
    ({ title }) => title.split(' ').length >= DISTINCTIVE_WORDS,
  );
  // Someone else can take a patch over, but says so with a higher version.
  if (!pair.samePerson) return pair.rises && isDistinctive && pair.touchesSameFile && pair.changes >= 0.2;
  const lacksDiffs = later.files.length === 0 || earlier.files.length === 0;
  if (pair.rises)
    return pair.touchesSameFile || lacksDiffs || (isDistinctive && pair.days <= MAX_DAYS_BY_WEAK_SIMILARITY);
  // With no new version, "fix a typo" may be another typo in the same file.
  if (lacksDiffs) return pair.sameTitle && pair.days <= MAX_DAYS_BY_WEAK_SIMILARITY;
  const isPartOfSeries = Math.max(later.patches.length, earlier.patches.length) > 1;
  const isTooSmallToCompare = later.sketch.length === 0 && earlier.sketch.length === 0;
  return (
    pair.touchesSameFile && (pair.changes >= 0.2 || isTooSmallToCompare || (isPartOfSeries && isDistinctive))
  );
}

function matchesBySimilarity(later: Profile, earlier: Profile, pair: Comparison): boolean {
  if (!pair.touchesSameFile || pair.days > MAX_DAYS_BY_SIMILARITY) return false;
  const isRecent = pair.days <= MAX_DAYS_BY_WEAK_SIMILARITY;
  if (!pair.rises) {
    return (
      later.version === earlier.version &&
      isRecent &&
      pair.changes >= 0.7 &&
      pair.files >= 0.5 &&
      pair.titles >= 0.3
    );
  }
  if (pair.changes >= 0.35) return true;
  const isNext = Math.floor(later.version) <= Math.floor(earlier.version) + 1;
  if (!isRecent || !isNext) return false;
  return pair.titles >= 0.6 || (pair.files >= 0.5 && (pair.changes >= 0.15 || pair.titles >= 0.4));
}

function evidenceFor(later: Profile, earlier: Profile, pair: Comparison): RevisionEvidence | null {
  if (later.changeId !== null && later.changeId === earlier.changeId) return 'change-id';
  if (matchesByTitle(later, earlier, pair)) return 'title';
  if (!pair.samePerson) return null;
  if (later.answers === earlier.messageId && pair.rises && (pair.touchesSameFile || pair.titles >= 0.4))
    return 'reply';
  return matchesBySimilarity(later, earlier, pair) ? 'similarity' : null;
}

/** Puts two series in the order in which one could revise the other. */
export function isLater(a: Profile, b: Profile): boolean {
  const isUndated = a.date === null || b.date === null || a.date === b.date;
  return ((isUndated ? a.version - b.version : 0) || byDate(a, b)) > 0;
}

/** Whether, and how far, `later` is a new revision of `earlier`. */
export function findRevision(later: Profile, earlier: Profile): Revision | null {
  // A backport repeats a patch without replacing it.
  if (later.branch !== earlier.branch) return null;
  const pair = compare(later, earlier);
  const evidence = evidenceFor(later, earlier, pair);
  if (evidence === null) return null;

  const count = earlier.patches.length;
  const titleIsFirstPatch = earlier.title === earlier.patches[0]?.title;
  const isWhole =
    evidence === 'change-id' ||
    count <= 1 ||
    pair.resent.length * 2 > count ||
    (pair.sameTitle && !titleIsFirstPatch) ||
    (pair.rises && later.patches.length > 1 && later.patches.length * 2 >= count);
  return { evidence, patches: isWhole ? null : pair.resent.map(({ id }) => id) };
}
