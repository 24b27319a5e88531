// What a transaction did to the archive. Writers report the first kinds, and the step that settles series adds the rest.
import type { Evidence } from '../../git/match.ts';
import type { State } from '../../query/tree.ts';
import type { JudgedReviewRow } from '../../store/index/reviews.ts';
import type { MessageRow } from '../../store/schema.ts';
import type { AnnotationEntry } from '../../store/tracking/annotations.ts';
import type { ExtractedMail } from '../parse/extract.ts';
import type { Waiting } from './waiting.ts';

interface Kinds {
  /** A copy reached a list. `former` is its mail as the archive had it. */
  received: { copy: ExtractedMail; former: { row: MessageRow; lists: string[] } | undefined };
  /** These copies were read, for the first time or again, and are the ones that are shown. */
  indexed: { copies: ExtractedMail[] };
  /** The lists or the series of these mails, and the members of these series, may have changed. */
  placed: { mails: number[]; series: number[] };
  /** A mail left a list, or all. `fellows` are the Message-IDs of its series. */
  left: { messageId: string; fellows: string[] };
  /** An operator removed a mail for good. */
  erased: { messageId: string; senders: string[] };
  /** An operator had text taken out of these stored copies. `senders` may now have no mail. */
  redacted: { copies: number[]; senders: string[] };
  /** `patch` is a Message-ID that identifies the occasion, since a late cover changes the series' key. */
  completed: { series: number; patch: string };
  updated: { series: number; patch: string };
  reviewed: { review: JudgedReviewRow };
  landed: {
    mail: number;
    messageId: string;
    commit: string;
    committed: number;
    evidence: Evidence;
    /** False if the mail or the commit was part of a landing already, as before a force-push. */
    isFirst: boolean;
    /** Whether the commit has just been read, and was not found by a late mail or a correction. */
    isNewCommit: boolean;
  };
  checked: { mail: number; check: AnnotationEntry<'checks'> };
  retestRequested: { series: number; context: string | null };
  baseTried: { series: number; isFound: boolean };
  /** A user's name was given to a token, an action or a delegation. */
  userNamed: { name: string };

  state: { row: MessageRow; previous: State | null; state: State };
  turn: { series: number; previousWaiting: Waiting | null; waiting: Waiting };
  delegate: { row: MessageRow; previousDelegate: string | null; delegate: string | null };
  /** New mail has given the series' last patch a later revision, in the series `by`. */
  superseded: { series: number; by: number; patch: string };
}

export type Change<Type extends keyof Kinds = keyof Kinds> = {
  [Each in Type]: { type: Each } & Kinds[Each];
}[Type];

export function ofType<Type extends keyof Kinds>(changes: Change[], ...types: Type[]) {
  return changes.filter((change): change is Extract<Change, { type: Type }> =>
    (types as string[]).includes(change.type),
  );
}
