// Anyone can post a patch id or a change-id again, so these rules choose among the mails that have one.
import { least, rollup } from 'd3-array';
import type { Aliases } from './aliases.ts';
import { byDate, type MailFacts } from './mail-facts.ts';

/** A mail that has the id in question. */
export interface Bearer {
  facts: MailFacts;
  series: number;
}

/** The mail server's time comes first, because a sender can set any Date. A mail with neither counts as the last. */
export const sentAt = ({ delivered, date }: MailFacts) => delivered ?? date ?? Number.MAX_SAFE_INTEGER;

const bySending = (a: MailFacts, b: MailFacts) => sentAt(a) - sentAt(b) || byDate(a, b);

/** Keeps the mails of whoever posted the id first, and those of the dependent's own sender. */
export function trustedBearers<T extends Bearer>(bearers: T[], dependent: MailFacts, aliases: Aliases): T[] {
  const first = least(bearers, (a, b) => bySending(a.facts, b.facts))?.facts ?? dependent;
  return bearers.filter(({ facts }) =>
    [first, dependent].some((each) => aliases.haveSameSender(each, facts)),
  );
}

/** Unlike a patch id, a change-id says nothing of the content, so nobody else may supply it after it was named. */
export function trustedForChangeId<T extends Bearer>(
  bearers: T[],
  dependent: MailFacts,
  aliases: Aliases,
): T[] {
  const wasPosted = bearers.some(({ facts }) => sentAt(facts) <= sentAt(dependent));
  return trustedBearers(bearers, dependent, aliases).filter(
    ({ facts }) => wasPosted || aliases.haveSameSender(facts, dependent),
  );
}

/** Puts first the latest mail that the dependent's author can have seen, and after those the earliest of the rest. */
export function byNearness(dependent: MailFacts): (a: Bearer, b: Bearer) => number {
  const isLater = ({ facts }: Bearer) => Number(sentAt(facts) > sentAt(dependent));
  return (a, b) => isLater(a) - isLater(b) || (isLater(a) ? 1 : -1) * bySending(a.facts, b.facts);
}

/**
 * Chooses a mail for each patch id from its bearers. A patch often stays the same over several revisions, so the
 * series that has most of the ids wins.
 */
export function choosePatches<T extends Bearer>(
  bearersOfEach: T[][],
  dependent: MailFacts,
): (T | undefined)[] {
  const counts = rollup(
    bearersOfEach.flatMap((bearers) => [...new Set(bearers.map(({ series }) => series))]),
    (same) => same.length,
    (series) => series,
  );
  const countOf = ({ series }: Bearer) => counts.get(series) ?? 0;
  const nearestFirst = byNearness(dependent);
  return bearersOfEach.map((bearers) =>
    least(bearers, (a, b) => countOf(b) - countOf(a) || nearestFirst(a, b)),
  );
}
