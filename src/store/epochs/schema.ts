// What a list says of itself, and the log from which any host makes the same epochs.
import type { Generated } from 'kysely';

export interface EpochTables {
  lists: {
    name: string;
    description: string | null;
    address: string | null;
    subscribe: string | null;
    is_clonable: Generated<0 | 1>;
    /** Counts the writes that may have changed its mail while it was clonable. */
    changes: Generated<number>;
    /** How many of those the log has caught up with. */
    logged: Generated<number>;
  };
  /** `length` counts its commits, and `date` is that of the last. */
  epochs: { list: string; number: number; length: number; bytes: number; date: number };
  /** One commit each. A row is deleted with its copy, and the gap in the positions is a purged mail. */
  epoch_entries: {
    list: string;
    epoch: number;
    position: number;
    raw: number;
    /** `m` adds the copy, and `d` withdraws it. */
    file: 'm' | 'd';
    date: number;
    /** 1 for an `m` that no `d` has followed. */
    is_current: 0 | 1;
    /**
     * A random number, drawn again when the copy is redacted. A repository notes the sum of those that it was made from,
     * which then differs after any removal or redaction, and after a restore that has led to another history.
     */
    stamp: number;
  };
}

export type EpochRow = EpochTables['epochs'];
export type EpochEntry = EpochTables['epoch_entries'];
