import { availableParallelism } from 'node:os';
import { startExtractorPool } from '../../workers/extractor-pool.ts';
import type { Extractor } from '../archive/parse/extract.ts';
import type { Store } from '../store/dialect/dialect.ts';

/** One core is left to the thread that commits. More than four parsers would only wait for it. */
const PARSING_PROCESSES = Math.min(4, Math.max(1, availableParallelism() - 1));

/** Starts a pool of processes that parse mail. The first takes about as long to start as this one takes to load. */
export async function withParsers<Result>(work: (extract: Extractor) => Promise<Result>): Promise<Result> {
  const pool = startExtractorPool(true, { processes: PARSING_PROCESSES });
  try {
    return await work(pool.extract);
  } finally {
    await pool.close();
  }
}

/** Opens the archive with such a pool. */
export function withExtractor<Result>(
  work: (store: Store, extract: Extractor) => Promise<Result>,
): Promise<Result> {
  return withParsers(async (extract) =>
    (await import('./with-store.ts')).withStore((store) => work(store, extract)),
  );
}
