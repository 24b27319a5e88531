// A discussion is one piece of work: a thread, together with the threads of the other revisions of its series.
import { group, greatest, sort } from 'd3-array';
import type { Kind } from '../patch/analyse.ts';
import type { Intent } from './reply-intent.ts';
import type { RevisionEvidence } from './revisions.ts';

export interface DiscussedMail {
  id: number;
  message_id: string;
  date: number;
  kind: Kind;
  sender: string;
  intent: Intent;
  thread: number;
  series: number | null;
  is_notice: 0 | 1;
  /** The state of the series that this mail stands for, or of this pull request. */
  outcome: string | null;
}

/** A series that is more times as large as an earlier one has only taken that one in. */
const MAX_GROWTH = 3;

interface Link {
  evidence: RevisionEvidence;
  /** A JSON list of the earlier patches that were sent again; null for all. */
  patches: string | null;
  earlierCount: number;
  laterCount: number;
}

/** Patches also move between series, and following each would chain unrelated work into one discussion. */
export function isSameWork({ evidence, patches, earlierCount, laterCount }: Link): boolean {
  if (evidence === 'borrowed') return false;
  if (evidence === 'change-id' || evidence === 'correction') return true;
  const resent = patches === null ? earlierCount : (JSON.parse(patches) as number[]).length;
  return 2 * resent >= earlierCount && laterCount <= MAX_GROWTH * Math.max(1, earlierCount);
}

const byDate = (a: DiscussedMail, b: DiscussedMail) =>
  a.date - b.date || (a.message_id < b.message_id ? -1 : 1);

/** Picks the mails that speak for a discussion. */
export function outlineDiscussion<Mail extends DiscussedMail>(unordered: Mail[]) {
  const mails = unordered.toSorted(byDate);
  const roots = mails.filter(({ id, thread }) => id === thread);
  const works = mails.filter(({ outcome, is_notice }) => outcome !== null && !is_notice);
  // A series that was sent in reply to a thread says less of it than one that starts a thread.
  const work = greatest(
    works.toReversed(),
    ({ id, thread, outcome }) => 2 * Number(outcome !== 'superseded') + Number(id === thread),
  );
  const senders = [...group(mails, ({ sender }) => sender).values()];
  const people = senders.filter((sent) => sent.some(({ intent }) => intent !== 'automatic'));
  const [starter, ...others] = people.length > 0 ? people : senders;
  const ordered = [starter ?? [], ...sort(others, ({ length }) => -length)];
  const [first] = roots;
  return {
    /** The mail whose title the discussion has: the latest revision, unless a report or a question started it. */
    head: first?.series === null && first.kind !== 'reply' ? first : (work ?? first),
    work,
    series: works.filter(({ series }) => series !== null).length,
    /** One mail of each sender: first of the one who started it, and then of those who wrote most. */
    senders: ordered.flatMap((sent) => sent.at(-1) ?? []),
    started: mails.find(({ date }) => date > 0)?.date ?? null,
    lastActivity: mails.at(-1)?.date || null,
  };
}
