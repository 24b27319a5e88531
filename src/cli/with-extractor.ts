import { PARSING_THREADS, startExtractorPool } from '../../workers/extractor-pool.ts';
import type { Extractor } from '../archive/index/extract.ts';
import type { Store } from '../store/dialect/dialect.ts';
import { withStore } from './with-store.ts';

/** Opens the archive with a pool of processes that parse mail. The first starts while the archive opens. */
export async function withExtractor<Result>(
  work: (store: Store, extract: Extractor) => Promise<Result>,
): Promise<Result> {
  const pool = startExtractorPool(true, { processes: PARSING_THREADS });
  try {
    return await withStore((store) => work(store, pool.extract));
  } finally {
    await pool.close();
  }
}
