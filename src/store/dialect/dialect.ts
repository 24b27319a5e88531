import type { ColumnDataType, Expression, RawBuilder } from 'kysely';
import type { TextTerm } from '../../query/tree.ts';
import type { Database } from '../schema.ts';
import type { TextForm } from './text-forms.ts';

/** A query of text alone, which a full-text index answers in one step. */
export type TextQuery = TextTerm | { type: 'and' | 'or'; parts: TextQuery[] };

export interface IdRange {
  first: number;
  last: number;
}

export interface FullText {
  create(db: Database): Promise<void>;
  /** The form in which `add` takes a mail's text. */
  form: TextForm;
  add(db: Database, documents: { id: number; text: string[] }[]): Promise<void>;
  remove(db: Database, ids: number[]): Promise<void>;
  /** A subquery with the `id` of each matching mail, once. It may leave out those outside `within`, which saves time. */
  matching(query: TextQuery, within?: IdRange): RawBuilder<number>;
}

export interface ColumnTypes {
  /** A whole number of up to 53 bits. */
  integer: ColumnDataType;
  bytes: ColumnDataType;
  /** Text that is compared byte by byte. */
  text: Expression<unknown>;
  /** A primary key that counts up and never uses a number twice. */
  serialKey: Expression<unknown>;
  /** Ends the definition of a table that is all primary key. */
  keyOnlyTable: Expression<unknown>;
}

/** An open archive. All that differs between databases lies behind this. */
export interface Store {
  /** Sees only committed work, and never waits for a writer. */
  read: Database;
  /** Runs work in a transaction, with no other writer in any process. */
  write<Result>(work: (db: Database) => Promise<Result>): Promise<Result>;
  /** Runs reads that all see one moment. */
  snapshot<Result>(work: (db: Database) => Promise<Result>): Promise<Result>;
  fullText: FullText;
  columnTypes: ColumnTypes;
  hasTable(db: Database, name: string): Promise<boolean>;
  /** The highest id that a serial key has given out, even if its row is gone; 0 for none. */
  lastSerial(db: Database, table: string): Promise<number>;
  /** Makes a serial key go on after that id. */
  continueSerial(db: Database, table: string, last: number): Promise<void>;
  /** A quicker way to a SQLite file of one moment than copying row by row. */
  saveAs?(file: string): Promise<void>;
  /** Clears deleted rows out of the database's files, as far as it can. */
  scrub(): Promise<void>;
  /** Whether an error is the database's own trouble, such as a full disk, and not the data's. */
  isOutage(error: unknown): boolean;
  close(): Promise<void>;
}

/** The database's own trouble. The work is sound, and can be tried again. */
export class Outage extends Error {}
