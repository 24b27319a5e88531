import type { Store } from '../../store/dialect/dialect.ts';
import { listPendingBatches } from '../../store/ingest/pending.ts';
import { finishThreads } from './catch-up.ts';
import type { Extractor } from '../parse/extract.ts';
import { indexBatch } from './index-batch.ts';
import { matchWaitingPatches } from '../landing/match-patches.ts';

/** While one batch is committed, the next ones are read and parsed. */
const BATCHES_IN_FLIGHT = 5;

export async function indexPendingBatches(store: Store, extractor: Extractor): Promise<void> {
  for (let due; (due = await listPendingBatches(store.read)).length > 0;) {
    await Promise.all(due.slice(0, BATCHES_IN_FLIGHT).map((batch) => indexBatch(store, extractor, batch)));
  }
}

/** Indexes all pending mail, such as the rest of an interrupted import, and then matches its patches. */
export async function indexAllPending(store: Store, extractor: Extractor): Promise<void> {
  await indexPendingBatches(store, extractor);
  await finishThreads(store);
  await matchWaitingPatches(store);
}

/** Indexes a few batches at once, for a command that does not leave the work to the daemon. */
export class Pipeline {
  private readonly inFlight: Promise<unknown>[] = [];

  /** Returns when the batches that `feed` added, and all other pending mail, are indexed. */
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

  /** Tracks a batch that is being indexed, and returns when there is room for another. */
  async add(indexing: Promise<unknown>): Promise<void> {
    // The promise is awaited later, and until then its rejection must not count as unhandled.
    indexing.catch(() => undefined);
    if (this.inFlight.push(indexing) >= BATCHES_IN_FLIGHT) await this.inFlight.shift();
  }
}
