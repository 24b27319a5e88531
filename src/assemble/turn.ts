// Whose turn it is in an open series. docs/queue.md gives the rules in words.
import { greatest, group } from 'd3-array';
import type { Intent } from './reply-intent.ts';

export type Party = 'review' | 'author' | 'maintainer';

/** Something that happened, and the Message-ID of the mail that shows it. */
export interface Moment {
  date: number;
  source: string;
}

export interface Turn extends Moment {
  on: Party;
  reason: string;
}

export interface Reply extends Moment {
  /** The Message-ID of the open patch that it is about, or null if it is about the whole series. */
  about: string | null;
  /** Whether it comes from the series' sender, or from the author of one of its patches. */
  isByAuthor: boolean;
  intent: Intent;
}

export interface OpenPatch {
  sent: Moment;
  changesRequested: Moment | undefined;
  nack: Moment | undefined;
  failedCheck: (Moment & { context: string }) | undefined;
  /** The first Reviewed-by or Acked-by from someone other than its author. */
  approval: Moment | undefined;
}

export interface OpenSeries {
  /** Its latest patch. */
  sent: Moment;
  isComplete: boolean;
  patches: OpenPatch[];
  /** The file that no longer applies, and the commit in the way. */
  conflict?: (Moment & { file: string; commit: string }) | undefined;
  /** When each of its other patches landed. */
  landings: Moment[];
  /** Replies about its closed patches are left out. */
  replies: Reply[];
}

export const PARTS_MISSING = 'parts of the series are missing';
const SAID_APPLIED = 'a reply says that it was applied, but no commit shows it';
const SAID_WITHDRAWN = 'the author withdrew it';
const SAID_NEEDLESS = 'a reply says that it is not needed';
/** A series that waits for one of these reasons has most likely ended, though no fact shows that. */
export const SAID_FINISHED = [SAID_APPLIED, SAID_WITHDRAWN, SAID_NEEDLESS];
const PROMISED = 'the author announced a new version or withdrew this one';

function inOrder(a: Moment, b: Moment): number {
  return a.date - b.date || Number(a.source > b.source) - Number(a.source < b.source);
}

export function latest<T extends Moment>(moments: (T | undefined)[]): T | undefined {
  return greatest(
    moments.filter((moment) => moment !== undefined),
    inOrder,
  );
}

export function earliest<T extends Moment>(moments: (T | undefined)[]): T | undefined {
  return moments.filter((moment) => moment !== undefined).sort(inOrder)[0];
}

function turn(on: Party, reason: string, moment: Moment | undefined): Turn | undefined {
  return moment && { on, reason, date: moment.date, source: moment.source };
}

function isAside({ intent }: Reply): boolean {
  return intent === 'ping' || intent === 'automatic';
}

function isAgreement({ intent }: Reply): boolean {
  return intent === 'approval' || intent === 'applied';
}

/** A "+1" repeats the last thing that a reviewer said about the same patch. With nothing before it, it approves. */
function resolveSeconding(replies: Reply[]): Reply[] {
  const lastSaid = new Map<Reply['about'], Reply>();
  return replies.toSorted(inOrder).map((reply) => {
    if (reply.intent !== 'seconding') {
      if (!reply.isByAuthor && !isAside(reply)) lastSaid.set(reply.about, reply);
      return reply;
    }
    const seconded = lastSaid.get(reply.about);
    return { ...reply, intent: seconded && !isAgreement(seconded) ? 'concession' : 'approval' };
  });
}

/** An approval of one patch does not answer a remark on another, but an approval of the whole series does. */
function unansweredRemark(sinceAuthor: Reply[]): Reply | undefined {
  const lastWords = [...group(sinceAuthor, ({ about }) => about).values()].flatMap(
    (replies) => latest(replies) ?? [],
  );
  const approvedAt = lastWords.find((reply) => reply.about === null && isAgreement(reply))?.date ?? -Infinity;
  return latest(lastWords.filter((reply) => !isAgreement(reply) && reply.date >= approvedAt));
}

/** What the author has promised or conceded stays owed, until someone else approves or the author pings. */
function owedByAuthor({ replies, sent }: OpenSeries): Turn | undefined {
  const byOthers = replies.filter(({ isByAuthor, intent }) => !isByAuthor && intent !== 'automatic');
  const byAuthor = replies.filter(({ isByAuthor, date }) => isByAuthor && date > sent.date);
  const release = latest([
    ...byOthers.filter(isAgreement),
    ...byAuthor.filter(({ intent }) => intent === 'ping'),
  ]);
  const standing = byAuthor.filter((reply) => !release || inOrder(reply, release) > 0);
  const lastWord = latest(standing);
  const answered = lastWord && latest(byOthers.filter((reply) => inOrder(reply, lastWord) < 0));
  const concedes = answered && !isAgreement(answered) && ['concession', 'approval'].includes(lastWord.intent);
  return (
    turn('author', PROMISED, latest(standing.filter(({ intent }) => intent === 'promise'))) ??
    turn('author', 'the author agreed with a remark', concedes ? lastWord : undefined)
  );
}

function blockedByFact({ patches, isComplete, sent, conflict }: OpenSeries): Turn | undefined {
  const check = earliest(patches.map(({ failedCheck }) => failedCheck));
  return (
    turn('author', 'changes were requested', earliest(patches.map((patch) => patch.changesRequested))) ??
    turn('author', 'a patch has a Nacked-by', earliest(patches.map(({ nack }) => nack))) ??
    turn('author', `the check "${check?.context}" failed`, check) ??
    turn('author', `it no longer applies: commit ${conflict?.commit} changed ${conflict?.file}`, conflict) ??
    turn('author', PARTS_MISSING, isComplete ? undefined : sent)
  );
}

export function whoseTurn(open: OpenSeries): Turn {
  const series = { ...open, replies: resolveSeconding(open.replies) };
  const { sent, patches, landings } = series;
  const replies = series.replies.filter((reply) => !isAside(reply));
  const authorReply = latest(replies.filter(({ isByAuthor, date }) => isByAuthor && date > sent.date));
  // A reply from a slow clock still answers the patch above it, unless a new patch was sent since.
  const isSinceAuthor = (reply: Reply) =>
    authorReply ? inOrder(reply, authorReply) > 0 : reply.about !== null || reply.date >= sent.date;
  const sinceAuthor = replies.filter((reply) => !reply.isByAuthor && isSinceAuthor(reply));
  const lastWord = latest([authorReply, ...sinceAuthor]);
  const saidApplied = lastWord?.intent === 'applied' && (lastWord.about === null || patches.length === 1);
  const landing = landings.length >= patches.length ? latest(landings) : undefined;
  const approvals = patches.map(({ approval }) => approval);

  return (
    blockedByFact(series) ??
    turn('maintainer', SAID_APPLIED, saidApplied ? lastWord : undefined) ??
    turn('author', 'a reply has had no answer', unansweredRemark(sinceAuthor)) ??
    owedByAuthor(series) ??
    turn(
      'author',
      'the other patches have landed',
      landing && landing.date > (authorReply?.date ?? 0) ? landing : undefined,
    ) ??
    turn(
      'maintainer',
      'every open patch is reviewed',
      approvals.every(Boolean) ? latest([...approvals, authorReply]) : undefined,
    ) ??
    turn('review', 'the author has the last word', lastWord === authorReply ? authorReply : undefined) ?? {
      ...(authorReply ? { date: authorReply.date, source: authorReply.source } : sent),
      on: 'review',
      reason: lastWord ? 'a patch still needs a Reviewed-by or Acked-by' : 'nobody has answered',
    }
  );
}
