import { titleSimilarity } from '../patch/similarity.ts';
import type { Aliases } from './aliases.ts';
import { compare, similarPatches, type Comparison } from './compare-series.ts';
import { byDate } from './mail-facts.ts';
import { isPort } from './project-tag.ts';
import { evidenceFor, type RevisionEvidence } from './revision-evidence.ts';
import type { SeriesPatchFingerprint, SeriesFingerprint } from './series-fingerprint.ts';
import { SUPERSEDES } from './thresholds.ts';

export type { RevisionEvidence };

export interface Revision {
  evidence: RevisionEvidence;
  /** The earlier patches that were sent again; null when the whole series was. */
  patches: number[] | null;
}

const countCommits = ({ commits, patches }: SeriesFingerprint) => commits ?? patches.length;

/** A mail is superseded as a whole, so one with several commits stays open when only some of them come again. */
function leavesCommitsOut({ later, earlier, versionRises }: Comparison): boolean {
  if (countCommits(later) >= (earlier.commits ?? 0)) return false;
  return later.isExcerpt ?? later.isIncomplete ?? !(versionRises || later.isNewVersion);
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

  if (!(versionRises || later.isNewVersion) || countCommits(later) <= 1) return false;
  if (lines >= SUPERSEDES.LINES) return true;
  // A series that takes in a patch from elsewhere has version numbers of its own.
  const continuesNumbering =
    pair.samePerson &&
    (pair.isNextVersion || resent.length === 0 || lines >= SUPERSEDES.LINES_IF_VERSION_SKIPS);
  const isLargeEnough = countCommits(later) >= count * SUPERSEDES.SIZE;
  return isLargeEnough && (continuesNumbering || pair.title >= SUPERSEDES.TITLE);
}

/** When one patch came back under a new title and with other lines, this is the likeliest. */
function likeliestPatch({ later, earlier }: Comparison): number[] {
  const [likeliest] = earlier.patches
    .map(({ id, title }) => ({ id, similarity: titleSimilarity(later.title, title) }))
    .sort((a, b) => b.similarity - a.similarity);
  return likeliest && likeliest.similarity >= SUPERSEDES.TITLE ? [likeliest.id] : [];
}

/** Whether more patches may come. A series that goes to several lists reaches each only in part, every time. */
function isStillArriving({ later, earlier }: Comparison): boolean {
  if (!later.isIncomplete || later.isFragment) return false;
  return !earlier.isIncomplete || later.patches.length < earlier.patches.length;
}

/** The patches that are superseded, or null for all. `repeated` are known to have come again. */
function supersededPatches(
  pair: Comparison,
  evidence: RevisionEvidence | null,
  repeated: SeriesPatchFingerprint[],
): number[] | null {
  const { later, earlier, sameSender } = pair;
  if (later.patches.length === 0 || leavesCommitsOut(pair)) return [];
  const ids = new Set([...repeated, ...(evidence || sameSender ? pair.resent : [])].map(({ id }) => id));
  const some = earlier.patches.map(({ id }) => id).filter((id) => ids.has(id));
  const hasCover = earlier.patches.every(({ messageId }) => messageId !== earlier.messageId);
  const isDeclared =
    sameSender && (evidence === 'change-id' || (hasCover && !!later.supersedes?.includes(earlier.messageId)));
  const isArriving = isStillArriving(pair) || (isDeclared && later.isIncomplete && !earlier.isIncomplete);
  if (!isArriving && (isDeclared || (evidence && supersedesWholeSeries(pair)))) return null;

  const isEachShown = sameSender || repeated.length === some.length;
  if (some.length > 0) return some.length === earlier.patches.length && isEachShown ? null : some;
  return isArriving && !later.isFragment ? [] : likeliestPatch(pair);
}

/** Anyone can answer a patch with a diff, or send a copy of it under an earlier date. */
function isStrangersInterference({ later, earlier, sameSender, sameOrigin, gap }: Comparison): boolean {
  if (sameOrigin) return false;
  const cameInOtherOrder = (earlier.delivered ?? -Infinity) > (later.delivered ?? Infinity);
  return cameInOtherOrder || (!sameSender && (!!later.isInReply || gap < 0));
}

/** Whether the earlier series is someone else's suggestion, or has only its own Date to show that it came first. */
function isBorrowed({ later, earlier, sameOrigin, hasHigherNumber, namesEarlier }: Comparison): boolean {
  if (sameOrigin) return false;
  const isOrderKnown = earlier.delivered !== undefined && later.delivered !== undefined;
  return !!earlier.isInReply || !(hasHigherNumber || namesEarlier || isOrderKnown);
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
  // A backport or a notice repeats a patch without replacing it.
  if (later.branch !== earlier.branch || later.isNotice || earlier.isNotice) return null;
  if (isPort(later, earlier)) return null;
  const pair = compare(later, earlier, aliases);
  if (isStrangersInterference(pair)) return null;

  // Only its own sender can withdraw a patch by a word alone.
  const isWithdrawn = pair.sameSender && pair.saysSupersedes;
  const withdrawn = isWithdrawn
    ? earlier.patches.filter(({ messageId }) => later.supersedes?.includes(messageId ?? ''))
    : [];
  const similar = similarPatches(pair);
  const ofWhole = evidenceFor(pair);
  const isNamed = isWithdrawn || (pair.namesEarlier && similar.length > 0);
  const ofPatches = isNamed ? 'named' : similar.length > 0 ? 'similarity' : null;
  const evidence = ofWhole === 'circumstance' ? (ofPatches ?? ofWhole) : (ofWhole ?? ofPatches);
  if (evidence === null || (evidence === 'circumstance' && isBorrowed(pair))) return null;
  return {
    evidence: isBorrowed(pair) ? 'borrowed' : evidence,
    patches: supersededPatches(pair, ofWhole, [...new Set([...withdrawn, ...similar])]),
  };
}
