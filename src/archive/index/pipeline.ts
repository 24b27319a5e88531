import type { Store } from '../../store/dialect/dialect.ts';
import { listPendingBatches } from '../../store/ingest/pending.ts';
import { matchWaitingPatches } from '../landing/match-patches.ts';
import type { Extractor } from '../parse/extract.ts';
import { finishThreads } from './catch-up.ts';
import { indexBatch } from './index-batch.ts';

export interface Pace {
  /** This bounds the memory, and the wait of other writers. */
  maxPerCommit: number;
  /** How many batches may be unfinished while the next is read. Larger commits add to it. */
  ahead: number;
}

/** Commits batches in their order as they become ready, and none after one that failed, since each moves a cursor. */
export class Pipeline<Batch> {
  private readonly next: Promise<Batch>[] = [];
  private readonly unfinished: { batches: number; committed: Promise<void> }[] = [];
  private last = Promise.resolve();
  private settled: Promise<unknown> = Promise.resolve();
  private added = 0;

  constructor(
    private readonly pace: Pace,
    private readonly commit?: (batches: Batch[]) => Promise<void>,
  ) {}

  /** Returns when there is room for another batch. */
  async add(batch: Promise<Batch>): Promise<void> {
    // This also keeps its rejection from counting as unhandled before its turn.
    this.settled = Promise.allSettled([this.settled, batch]).then(() => undefined);
    // A commit rewrites each page of an index that it touches, so commits grow with the work.
    const size = Math.min(this.pace.maxPerCommit, Math.ceil(++this.added / 2));
    if (this.next.push(batch) >= size) this.close();
    const held = () => this.unfinished.reduce((sum, { batches }) => sum + batches, this.next.length);
    while (held() > 2 * (size - 1) + this.pace.ahead) await this.unfinished.shift()?.committed;
  }

  /** Returns when all that was added is committed. Even if it fails, no work is left running. */
  drain(): Promise<void> {
    this.close();
    return this.last.finally(() => this.settled);
  }

  private close(): void {
    const batches = this.next.splice(0);
    if (batches.length === 0) return;
    this.unfinished.push({ batches: batches.length, committed: this.commitInTurn(batches) });
  }

  private commitInTurn(batches: Promise<Batch>[]): Promise<void> {
    this.last = this.last.then(async () => {
      const ready = await Promise.all(batches.splice(0));
      await this.commit?.(ready);
    });
    this.last.catch(() => undefined);
    return this.last;
  }
}

/** Indexes pending batches, a few at once. Each commits itself. */
export async function indexBatches(
  store: Store,
  extractor: Extractor,
  batches: AsyncIterable<number> | number[],
): Promise<void> {
  const pipeline = new Pipeline({ maxPerCommit: 1, ahead: 4 });
  try {
    for await (const batch of batches) await pipeline.add(indexBatch(store, extractor, batch));
  } finally {
    await pipeline.drain();
  }
}

export async function indexBacklog(store: Store, extractor: Extractor): Promise<void> {
  for (let due; (due = await listPendingBatches(store.read)).length > 0;)
    await indexBatches(store, extractor, due);
}

/** Indexes all pending mail, such as the rest of an interrupted import, and then matches its patches. */
export async function indexAllPending(store: Store, extractor: Extractor): Promise<void> {
  await indexBacklog(store, extractor);
  await finishThreads(store);
  await matchWaitingPatches(store);
}
