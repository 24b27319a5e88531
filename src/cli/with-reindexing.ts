import { indexAllPending } from '../archive/index/pipeline.ts';
import type { Store } from '../store/dialect/dialect.ts';
import { hasBacklog } from '../store/ingest/pending.ts';
import { withParsers } from './with-extractor.ts';
import { withExistingStore } from './with-store.ts';

/** For a write that can leave mail to be indexed. That is done at once, since no daemon may be running. */
export function withReindexing<Result>(work: (store: Store) => Promise<Result>): Promise<Result> {
  return withExistingStore(async (store) => {
    const result = await work(store);
    if (await hasBacklog(store.read)) await withParsers((extract) => indexAllPending(store, extract));
    return result;
  });
}
