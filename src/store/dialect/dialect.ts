import type { ColumnDataType, Expression, RawBuilder } from 'kysely';
import type { TextTerm } from '../../query/tree.ts';
import type { Database } from '../schema.ts';
import type { TextForm } from './text-forms.ts';

/** A query of text alone, which a full-text index answers in one step. */
export type TextQuery =
  | TextTerm
  /** `except` matches what its first part matches and no other part does. */
  | { type: 'and' | 'or' | 'except'; parts: TextQuery[] };

export interface IdRange {
  first: number;
  last: number;
}

export interface SearchDocument {
  id: number;
  text: string[];
}

/** Which mails a ranked search may find. */
export interface RankedScope extends IdRange {
  list?: string;
  among?: number[];
}

export interface FullText {
  /** Creates the index. A migration names the fields, since they are part of its format. */
  create(db: Database, fields: string[]): Promise<void>;
  /** Creates what the ranked search needs besides. */
  createRanked(db: Database): Promise<void>;
  /** The form in which `add` takes a mail's text. */
  form: TextForm;
  add(db: Database, documents: SearchDocument[]): Promise<void>;
  remove(db: Database, ids: number[]): Promise<void>;
  /** A subquery with the `id` of each matching mail, once. It may leave out those outside `within`, which saves time. */
  matching(query: TextQuery, within?: IdRange): RawBuilder<number>;
  /** For each term, up to `limit` of its postings, by their level and then the newest first. */
  postings(db: Database, terms: string[], scope: RankedScope, limit: number): Promise<number[][]>;
}

export interface ColumnTypes {
  /** A whole number of up to 53 bits. */
  integer: ColumnDataType;
  bytes: ColumnDataType;
  /** Text that is compared byte by byte. */
  text: Expression<unknown>;
  /** A primary key that counts up and never uses a number twice. */
  serialKey: Expression<unknown>;
  /** The suffix for the definition of a table that is read only through its primary key. */
  keyOnlyTable: Expression<unknown>;
}

/** An open archive. This interface hides everything that differs between databases. */
export interface Store {
  /** Sees only committed work, and never waits for a writer. */
  read: Database;
  /**
   * Runs work in a transaction, with no other writer in any process. `likely` are documents that the work will probably
   * add to its `fullText`, which a database may begin with before it takes the lock.
   */
  write<Result>(
    work: (db: Database, fullText: FullText) => Promise<Result>,
    likely?: SearchDocument[],
  ): Promise<Result>;
  /** Whether another process is writing at this moment. Call it while this one is not. */
  isLocked(): Promise<boolean>;
  /** Runs reads that all see the archive as it was at one moment. */
  snapshot<Result>(work: (db: Database) => Promise<Result>): Promise<Result>;
  /** Where this host keeps what belongs to the archive but is not in its database, such as mirrors. */
  dataFolder: string;
  fullText: FullText;
  columnTypes: ColumnTypes;
  hasTable(db: Database, name: string): Promise<boolean>;
  /** The highest id that a serial key has given out, even if its row is gone; 0 for none. */
  lastSerial(db: Database, table: string): Promise<number>;
  /** Makes a serial key continue after the id `last`. */
  continueSerial(db: Database, table: string, last: number): Promise<void>;
  /** Saves a snapshot as a SQLite file, where that is quicker than copying row by row. */
  saveAs?(file: string): Promise<void>;
  /** Clears deleted rows out of the database's files, as far as it can. */
  scrub(): Promise<void>;
  /** Tells whether an error is a fault of the database, such as a full disk, and not of the data. */
  isOutage(error: unknown): boolean;
  close(): Promise<void>;
}

/** The part of a store that its database provides. */
export type OpenDatabase = Omit<Store, 'dataFolder'>;

/** A fault of the database itself. The work is valid, and can be tried again. */
export class Outage extends Error {}

const SQLITE_OUTAGE = /^SQLITE_(?:BUSY|LOCKED|FULL|IOERR|READONLY|CANTOPEN|CORRUPT|NOMEM|NOTADB|PROTOCOL)/;

/** SQLite's own errors become an `Outage` only as they leave a transaction, so they are known by their code. */
export function isOutage(error: unknown): boolean {
  if (typeof error !== 'object' || error === null) return false;
  return error instanceof Outage || ('code' in error && SQLITE_OUTAGE.test(String(error.code)));
}
