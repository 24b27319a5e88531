import { availableParallelism } from 'node:os';
import { Piscina } from 'piscina';
import type { Extractor } from '../src/archive/extract.ts';

/** One core is left to the thread that commits. More than four parsers would only wait for it. */
export const PARSING_THREADS = Math.min(4, Math.max(1, availableParallelism() - 1));

export function startExtractorPool(): { extract: Extractor; close(): Promise<void> } {
  const pool = new Piscina({
    filename: new URL('extractor.js', import.meta.url).href,
    minThreads: 0,
    maxThreads: PARSING_THREADS,
    idleTimeout: 60_000,
    resourceLimits: { maxYoungGenerationSizeMb: 64 },
  });
  return { extract: (mails) => pool.run(mails), close: () => pool.destroy() };
}
