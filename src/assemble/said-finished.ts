// What replies say has become of an open series. No fact shows it, so the series stays open.
import type { Intent } from './reply-intent.ts';

export interface Reply {
  date: number;
  source: string;
  /** The Message-ID of the open patch that it is about, or null if it is about the whole series. */
  about: string | null;
  /** Whether it comes from the series' sender, or from the author of one of its patches. */
  isByAuthor: boolean;
  intent: Intent;
}

export const SAID_APPLIED = 'a reply says that it was applied, but no commit shows it';
export const SAID_WITHDRAWN = 'the author withdrew it';
export const SAID_NEEDLESS = 'a reply says that it is not needed';
/** A series that waits for one of these reasons has most likely ended. */
export const SAID_FINISHED = [SAID_APPLIED, SAID_WITHDRAWN, SAID_NEEDLESS];

export const isApplied = ({ intent }: Pick<Reply, 'intent'>) =>
  intent === 'applied' || intent === 'applied-series';
export const isWithdrawal = ({ intent }: Reply) => intent === 'withdrawal' || intent === 'withdrawal-series';

const SHOWS_INTEREST: Intent[] = ['approval', 'go-ahead', 'ping'];

/** Talk often goes on after the end, so only some replies take it back. */
function takesBack(reply: Reply, end: Reply): boolean {
  const { intent, isByAuthor } = reply;
  if (isApplied(end)) return intent === 'reverted' || intent === 'ping';
  if (!isByAuthor) return SHOWS_INTEREST.includes(intent);
  return intent === 'ping' || intent === 'promise' || (intent === 'remark' && !end.isByAuthor);
}

/** Returns a function that gives the reply which says that a patch has ended. `replies` are in their order. */
export function findEnds(replies: Reply[], patches: string[]): (patch: string) => Reply | undefined {
  const ends = new Map<string, Reply>();
  for (const reply of replies) {
    const isEnd =
      isApplied(reply) || reply.intent === 'needless' || (isWithdrawal(reply) && reply.isByAuthor);
    const isOfSeries = reply.intent.endsWith('-series') || reply.intent === 'ping';
    for (const patch of reply.about === null || isOfSeries ? patches : [reply.about]) {
      const end = ends.get(patch);
      if (isEnd && !(end && isApplied(end))) ends.set(patch, reply);
      else if (end && takesBack(reply, end)) ends.delete(patch);
    }
  }
  return (patch) => ends.get(patch);
}
