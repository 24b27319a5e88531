// Who indexes the mail that is taken in: the command that reads it, or the daemon's jobs.
import type { Store } from '../../store/dialect/dialect.ts';
import { indexBatch } from '../index/index-batch.ts';
import { indexAllPending, type Pace } from '../index/pipeline.ts';
import type { Extractor } from '../parse/extract.ts';
import type { AcceptedBatch } from './accept.ts';

export interface Indexer {
  pace: Pace;
  /** Parses mail before it is stored, so that one commit stores and indexes it. What it leaves out becomes pending. */
  parseAhead: Extractor;
  /** Sees to the mail that a commit left pending. */
  take(accepted: AcceptedBatch): Promise<unknown> | void;
  /** Sees to all that is left to do. */
  finish(): Promise<void> | void;
}

function reusing(parsed: AcceptedBatch['parsed'], extractor: Extractor): Extractor {
  return async (mails, form) => {
    const lacking = mails.filter(({ id }) => !parsed.has(id));
    const rest = new Map((await extractor(lacking, form)).map((result) => [result.id, result]));
    return mails.flatMap(({ id }) => parsed.get(id) ?? rest.get(id) ?? []);
  };
}

/** When it has finished, all mail is searchable. */
export function indexHere(store: Store, extractor: Extractor): Indexer {
  return {
    pace: { maxPerCommit: 6, ahead: 4 },
    parseAhead: extractor,
    async take({ pending, parsed }) {
      for (const batch of pending) await indexBatch(store, reusing(parsed, extractor), batch);
    },
    finish: () => indexAllPending(store, extractor),
  };
}

/** For mail that the extractor must see stored, as one that verifies does. */
export function indexStoredHere(store: Store, extractor: Extractor): Indexer {
  return { ...indexHere(store, extractor), parseAhead: async () => [] };
}

/** The jobs take what is pending one batch at a time, so its commits must stay that small. */
export function indexByJobs(wake: () => void): Indexer {
  return { pace: { maxPerCommit: 1, ahead: 0 }, parseAhead: async () => [], take: wake, finish() {} };
}
