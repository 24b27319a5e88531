import type { Store } from '../../store/dialect/dialect.ts';
import { listPendingBatches } from '../../store/ingest/pending.ts';
import type { Extractor } from './extract.ts';
import { indexBatch } from './index-batch.ts';
import { matchWaitingPatches } from '../landing/match-patches.ts';

/** While one batch is committed, the next ones are read and parsed. */
const BATCHES_IN_FLIGHT = 5;

/** Does whatever waits, such as the rest of an interrupted import. */
export async function indexAllPending(store: Store, extractor: Extractor): Promise<void> {
  for (let due; (due = await listPendingBatches(store.read)).length > 0;) {
    await Promise.all(due.slice(0, BATCHES_IN_FLIGHT).map((batch) => indexBatch(store, extractor, batch)));
  }
  await matchWaitingPatches(store);
}

/** Keeps a few batches in work at once, for a command that does not wait for the daemon. */
export class Pipeline {
  private readonly inFlight: Promise<unknown>[] = [];

  /** Returns when all that `feed` added, and all that waited before, is done. */
  static async run(
    store: Store,
    extractor: Extractor,
    feed: (pipeline: Pipeline) => Promise<void>,
  ): Promise<void> {
    await indexAllPending(store, extractor);
    const pipeline = new Pipeline();
    try {
      await feed(pipeline);
      await Promise.all(pipeline.inFlight);
    } finally {
      await Promise.allSettled(pipeline.inFlight);
    }
    await indexAllPending(store, extractor);
  }

  /** Returns when there is room for another. */
  async add(indexing: Promise<unknown>): Promise<void> {
    // It is awaited in its turn, and until then a failure must not count as unhandled.
    indexing.catch(() => undefined);
    if (this.inFlight.push(indexing) >= BATCHES_IN_FLIGHT) await this.inFlight.shift();
  }
}
