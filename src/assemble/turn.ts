// Whose turn it is in an open series. docs/queue.md gives the rules in words.
import { greatest, group } from 'd3-array';
import type { Intent } from './reply-intent.ts';
import {
  findEnds,
  isApplied,
  isWithdrawal,
  SAID_APPLIED,
  SAID_NEEDLESS,
  SAID_WITHDRAWN,
  type Reply,
} from './said-finished.ts';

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

export interface OpenPatch {
  sent: Moment;
  changesRequested: Moment | undefined;
  nack: Moment | undefined;
  failedCheck: (Moment & { context: string }) | undefined;
  /** The first Reviewed-by or Acked-by from someone other than its author. */
  approval: Moment | undefined;
  /** Those who write no Signed-off-by write no Reviewed-by either, and approve in plain words. */
  isUnsigned: boolean;
  /** Whether it asks only for comments. */
  isRfc: boolean;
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
const PROMISED = 'the author announced a new version or withdrew a part of this one';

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

const ASIDES: Intent[] = ['ping', 'acknowledgement', 'automatic', 'unrelated'];

function isAside({ intent }: Reply): boolean {
  return ASIDES.includes(intent);
}

function isAgreement(reply: Reply): boolean {
  return ['approval', 'ok', 'go-ahead'].includes(reply.intent) || isApplied(reply);
}

const isPromise = (reply: Reply) => reply.intent === 'promise' || isWithdrawal(reply);

/**
 * Puts replies in order, and reads those that mean whatever they answer. A "+1" repeats the last thing that a reviewer
 * said about the same patch, or else approves. An "ok" to the author's promise approves only the promise.
 */
function inContext(replies: Reply[]): Reply[] {
  const lastOfReviewers = new Map<Reply['about'], Reply>();
  const lastOfAll = new Map<Reply['about'], Reply>();
  return replies.toSorted(inOrder).map((reply): Reply => {
    const [seconded, previous] = [lastOfReviewers.get(reply.about), lastOfAll.get(reply.about)];
    if (reply.intent === 'seconding')
      return { ...reply, intent: seconded && !isAgreement(seconded) ? 'concession' : 'ok' };
    if (reply.intent === 'ok' && !reply.isByAuthor && previous?.isByAuthor && isPromise(previous))
      return { ...reply, intent: 'acknowledgement' };
    if (!isAside(reply)) lastOfAll.set(reply.about, reply);
    if (!isAside(reply) && !reply.isByAuthor) lastOfReviewers.set(reply.about, reply);
    return reply;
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
  const byOthers = replies.filter((reply) => !reply.isByAuthor && !isAside(reply));
  const byAuthor = replies.filter(({ isByAuthor, date }) => isByAuthor && date > sent.date);
  const release = latest([
    ...byOthers.filter(isAgreement),
    ...byAuthor.filter(({ intent }) => intent === 'ping'),
  ]);
  const standing = byAuthor.filter((reply) => !release || inOrder(reply, release) > 0);
  const lastWord = latest(standing.filter((reply) => !isAside(reply)));
  const answered = lastWord && latest(byOthers.filter((reply) => inOrder(reply, lastWord) < 0));
  const concedes =
    answered && !isAgreement(answered) && ['concession', 'approval', 'ok'].includes(lastWord.intent);
  return (
    turn('author', PROMISED, latest(standing.filter(isPromise))) ??
    turn('author', 'the author agreed with a remark', concedes ? lastWord : undefined)
  );
}

function blockedByFact({ patches, isComplete, sent, conflict }: OpenSeries): Turn | undefined {
  const check = earliest(patches.map(({ failedCheck }) => failedCheck));
  return (
    turn('author', 'a patch has a Nacked-by', earliest(patches.map(({ nack }) => nack))) ??
    turn('author', `the check "${check?.context}" failed`, check) ??
    turn('author', `it no longer applies: commit ${conflict?.commit} changed ${conflict?.file}`, conflict) ??
    turn('author', PARTS_MISSING, isComplete ? undefined : sent)
  );
}

/** The approval of each patch, unless a reviewer has had doubts since and nobody has approved again. */
function standingApprovals({ patches, replies }: OpenSeries): (Moment | undefined)[] {
  const byOthers = group(
    replies.filter((reply) => !reply.isByAuthor && !isAside(reply)),
    ({ about }) => about,
  );
  const summarise = (said: Reply[] = []) => ({
    last: said.at(-1),
    goAhead: said.findLast(({ intent }) => intent === 'go-ahead'),
    ok: said.findLast(({ intent }) => intent === 'ok'),
  });
  const ofSeries = summarise(byOthers.get(null));
  return patches.map(({ sent, approval, isUnsigned, isRfc }) => {
    const own = summarise(byOthers.get(sent.source));
    const last = latest([own.last, ofSeries.last]);
    const goAhead = latest([own.goAhead, ofSeries.goAhead]);
    const given = isRfc
      ? goAhead
      : (approval ?? goAhead ?? (isUnsigned ? latest([own.ok, ofSeries.ok]) : undefined));
    // A review under one patch can be for all of them.
    return given && last && !isAgreement(last) && last.date > given.date ? undefined : given;
  });
}

function turnInDiscussion(series: OpenSeries): Turn {
  const { sent, patches, landings } = series;
  const replies = series.replies.filter((reply) => !isAside(reply));
  const authorReply = latest(replies.filter(({ isByAuthor, date }) => isByAuthor && date > sent.date));
  // A reply from a slow clock still answers the patch above it, unless a new patch was sent since.
  const isSinceAuthor = (reply: Reply) =>
    authorReply ? inOrder(reply, authorReply) > 0 : reply.about !== null || reply.date >= sent.date;
  const sinceAuthor = replies.filter((reply) => !reply.isByAuthor && isSinceAuthor(reply));
  const lastWord = latest([authorReply, ...sinceAuthor]);
  const landing = landings.length >= patches.length ? latest(landings) : undefined;
  const approvals = standingApprovals(series);
  const isApprovedRfc = patches.every(({ approval }) => approval) && patches.some(({ isRfc }) => isRfc);

  return (
    blockedByFact(series) ??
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
    turn(
      'author',
      'it is reviewed, but was sent only for comments',
      isApprovedRfc && lastWord !== authorReply ? lastWord : undefined,
    ) ??
    turn('review', 'the author has the last word', lastWord === authorReply ? authorReply : undefined) ?? {
      ...(authorReply ? { date: authorReply.date, source: authorReply.source } : sent),
      on: 'review',
      reason: lastWord ? 'a patch still needs a Reviewed-by or Acked-by' : 'nobody has answered',
    }
  );
}

function saidFinished(end: Reply | undefined): Turn | undefined {
  if (end && isApplied(end)) return turn('maintainer', SAID_APPLIED, end);
  return turn('author', end?.isByAuthor ? SAID_WITHDRAWN : SAID_NEEDLESS, end);
}

export function whoseTurn(open: OpenSeries): Turn {
  const replies = inContext(open.replies);
  const endOf = findEnds(
    replies,
    open.patches.map(({ sent }) => sent.source),
  );
  const ends = open.patches.map(({ sent }) => endOf(sent.source));
  const isLeft = (patch: string | null) => {
    const end = patch === null ? undefined : endOf(patch);
    return !end || !isApplied(end);
  };
  return (
    turn('author', 'changes were requested', earliest(open.patches.map((patch) => patch.changesRequested))) ??
    saidFinished(ends.every(Boolean) ? latest(ends) : undefined) ??
    turnInDiscussion({
      ...open,
      patches: open.patches.filter(({ sent }) => isLeft(sent.source)),
      replies: replies.filter(({ about }) => isLeft(about)),
    })
  );
}
