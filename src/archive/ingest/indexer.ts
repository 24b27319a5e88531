// Who indexes the mail that is taken in: the command that reads it, or the daemon's jobs.
import type { Store } from '../../store/dialect/dialect.ts';
import { indexBatch } from '../index/index-batch.ts';
import { indexAllPending, type Pace } from '../index/pipeline.ts';
import type { Extractor } from '../parse/extract.ts';

export interface Indexer {
  pace: Pace;
  /** Parses mail before it is stored, so that one commit stores and indexes it. What it leaves out becomes pending. */
  parseAhead: Extractor;
  /** Sees to a batch that was left pending. */
  take(batch: number): Promise<unknown> | void;
  /** Sees to all that is left to do. */
  finish(): Promise<void> | void;
}

/** When it has finished, all mail is searchable. */
export function indexHere(store: Store, extractor: Extractor): Indexer {
  return {
    pace: { maxPerCommit: 6, ahead: 4 },
    parseAhead: extractor,
    take: (batch) => indexBatch(store, extractor, batch),
    finish: () => indexAllPending(store, extractor),
  };
}

/** The jobs take what is pending one batch at a time, so its commits must stay that small. */
export function indexByJobs(wake: () => void): Indexer {
  return { pace: { maxPerCommit: 1, ahead: 0 }, parseAhead: async () => [], take: wake, finish() {} };
}
