// Whether a sender may review under another address. Only what a passer-by cannot make ties the two.
import { group } from 'd3-array';
import { identityOf, isSamePerson, type Person } from '../mail/person.ts';

const DAY_MS = 24 * 60 * 60 * 1000;
/** Long enough for the owner of a name to notice that someone else reviews in it. */
export const LONG_USE = { SPAN_MS: 30 * DAY_MS, DAYS: 3, DAY_MS };
/** git cuts a commit's time to the second. */
const COMMIT_TIME_STEP_MS = 1000;

/** A sender, and the address or else the name in that sender's trailer. */
export interface Claim {
  claimant: string;
  claimed: string;
}

/** What ties the two sides of a claim. */
const TIES = ['maintainer', 'long-use', 'commit'] as const;
export const CONFIRMATIONS = [...TIES, 'unconfirmed', 'rejected'] as const;
export type Confirmation = (typeof CONFIRMATIONS)[number];

export const keyOfClaim = ({ claimant, claimed }: Claim) => JSON.stringify([claimant, claimed]);

export const isTied = (confirmation: Confirmation | null | undefined) =>
  TIES.some((tie) => tie === confirmation);

export interface Clocks {
  /** Whether the archive was watching the list when the mail came. */
  isLive: boolean;
  /** When the archive stored it. */
  received: number;
  delivered?: number | undefined;
  date: number | null;
}

/** A time that the sender cannot choose. History is stored all at once, so there the last mail server tells it. */
export function arrivalOf({ isLive, received, delivered }: Clocks): number {
  return isLive ? received : (delivered ?? received);
}

/** When the reviews that make one claim arrived. */
export interface Use {
  first: number;
  last: number;
  /** On how many days, in UTC. */
  days: number;
}

export function useOf(arrivals: number[]): Use {
  const sorted = arrivals.toSorted((a, b) => a - b);
  const days = new Set(sorted.map((time) => Math.floor(time / DAY_MS))).size;
  return { first: sorted[0] ?? 0, last: sorted.at(-1) ?? 0, days };
}

export function isLongUse({ first, last, days }: Use): boolean {
  return days >= LONG_USE.DAYS && last - first >= LONG_USE.SPAN_MS;
}

/** A review trailer, and the mail that has it. */
export interface GivenTrailer extends Person {
  key: string;
  /** Null unless the trailer is a claim. */
  claimant: string | null;
  clocks: Clocks;
}

export interface LandedCommit {
  committed: number;
  reviews: (Person & { key: string })[];
  /** Its author, committer and signers. */
  writers: Person[];
}

/**
 * Whether a commit has this trailer, and can have it only from this sender. Anyone can repeat a trailer that
 * they have seen, or foresee the one that a committer adds in their own name. `all` are the trailers in and under
 * every mail that matches the commit.
 */
export function bearsOut(commit: LandedCommit, own: GivenTrailer, all: GivenTrailer[]): boolean {
  const isSame = (other: Person) => identityOf(other) === identityOf(own);
  // History from a web archive has no clock but its Date. The commit is the evidence, and the Date only rules out.
  const cameBefore = ({ clocks }: GivenTrailer) =>
    arrivalOf({ ...clocks, delivered: clocks.delivered ?? clocks.date ?? undefined }) <
    commit.committed + COMMIT_TIME_STEP_MS;
  return (
    commit.reviews.some((each) => each.key === own.key && isSame(each)) &&
    cameBefore(own) &&
    !commit.writers.some((writer) => isSamePerson(writer, own)) &&
    !all.some((other) => other.claimant !== own.claimant && isSame(other) && cameBefore(other))
  );
}

interface Judged extends Person {
  key: string;
  fromSender: boolean;
  /** Present if the trailer is a claim. */
  confirmation?: Confirmation;
}

export const isCounted = ({ fromSender, confirmation }: Pick<Judged, 'fromSender' | 'confirmation'>) =>
  fromSender || isTied(confirmation);

/** Leaves out the repeats of a trailer that counts. Until one does, each reply that gives it stays in view. */
export function distinctReviews<Review extends Judged>(reviews: Review[]): Review[] {
  const kept = new Set(
    [...group(reviews, (each) => `${each.key} ${identityOf(each)}`).values()].flatMap(
      (same) => same.find(({ fromSender }) => fromSender) ?? same.find(isCounted) ?? same,
    ),
  );
  return reviews.filter((each) => kept.has(each));
}
