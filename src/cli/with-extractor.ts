import { availableParallelism } from 'node:os';
import { startExtractorPool } from '../../workers/extractor-pool.ts';
import type { Extractor } from '../archive/index/extract.ts';
import type { Store } from '../store/dialect/dialect.ts';
import { withStore } from './with-store.ts';

/** One core is left to the thread that commits. More than four parsers would only wait for it. */
const PARSING_PROCESSES = Math.min(4, Math.max(1, availableParallelism() - 1));

/** Opens the archive with a pool of processes that parse mail. The first starts while the archive opens. */
export async function withExtractor<Result>(
  work: (store: Store, extract: Extractor) => Promise<Result>,
): Promise<Result> {
  const pool = startExtractorPool(true, { processes: PARSING_PROCESSES });
  try {
    return await withStore((store) => work(store, pool.extract));
  } finally {
    await pool.close();
  }
}
