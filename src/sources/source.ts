// What the archive needs of any place that mail comes from. Each kind has a folder beside this file.
import type { IncomingMail, SkippedInput } from './incoming.ts';

/** All the mail that one part of a source holds or has held. What came from it and is not here was purged. */
export interface Inventory {
  /** The origin of each mail from this part starts with this. */
  prefix: string;
  origins: Set<string>;
  /** How many purged mails the source itself accounts for. */
  purges: number;
  /** This part was read before, and its history has changed since. Its old mail now comes again. */
  isRewritten: boolean;
}

export interface Withdrawals {
  /** The origin of each mail from this source starts with this. */
  prefix: string;
  mails: IncomingMail[];
}

export interface SourceBatch {
  /** Each with its position in the source. Positions rise, start above 0 and may have gaps. */
  mails: (IncomingMail & { position: number })[];
  /** What the source has but could not give. */
  skipped: SkippedInput[];
  /** Why the mail at `position` could not be fetched. It is worth asking for again. */
  unfetchedReason?: string;
  /** Where to go on reading once this batch is stored. */
  position: number;
  /** What the source must remember beside the position, such as each file's ETag. It is stored with the mail. */
  state?: string;
  /** The share of this reading that is done after this batch, if the source can tell. */
  share?: number;
  /** Comes before the mail of a part that is read from its start. */
  inventory?: Inventory;
  /** Comes in a batch without mail, after the mail of a part. What its inventory lacked is withdrawn then too. */
  withdrawn?: Withdrawals;
}

export interface SourceReader {
  /** Changes when the source renumbers its mail, as IMAP's UIDVALIDITY does. Old positions are then void. */
  generation: number;
  /** The position of the newest mail at the time of opening, if that can be told. On a first sync, mail up to it is history. */
  newestPosition?: number;
  /** The mail after a position, in order, until the source has no more for now. */
  readAfter(position: number): AsyncIterable<SourceBatch>;
  /** Asks again for a mail that was not fetched. Only a source that gives `unfetchedReason` needs this. */
  readAgain?(position: number): AsyncIterable<SourceBatch>;
  /** Returns true when more mail may have come, or false if none ever will. Throws if the connection is lost. */
  waitForMore(): Promise<boolean>;
  close(): void;
}

export interface MailSource {
  /** The name of the source in logs, in `status` and in its stored cursor. It holds no password. */
  name: string;
  /**
   * The signal aborts whatever the reader is doing. `state` is that of the last batch that was stored.
   * Errors name their cause in words for the operator.
   */
  open(signal?: AbortSignal, state?: string): Promise<SourceReader>;
}
