import type { FullText } from '../../store/dialect/dialect.ts';
import type { Database } from '../../store/schema.ts';
import type { Change } from './changes.ts';
import type { Settled } from './settle.ts';

export interface Writing {
  db: Database;
  fullText: FullText;
  /** When the transaction got the write lock. Every row that it writes carries this time. */
  now: number;
}

export interface Outcome extends Settled {
  /** The changes that people and programs are told of. */
  news: Change[];
  /** Who made the changes, or null if the archive did. */
  by: string | null;
}

/** Runs in the transaction, after its series are settled. It must change no mail and no series. */
export type Subscriber = (writing: Writing, outcome: Outcome) => Promise<void>;
