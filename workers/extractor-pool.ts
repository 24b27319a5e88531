import { availableParallelism } from 'node:os';
import { setFlagsFromString } from 'node:v8';
import { Piscina } from 'piscina';
import type { Extractor } from '../src/archive/extract.ts';

/** One core is left to the thread that commits. More than four parsers would only wait for it. */
export const PARSING_THREADS = Math.min(4, Math.max(1, availableParallelism() - 1));

export function startExtractorPool(isNeededSoon = true): { extract: Extractor; close(): Promise<void> } {
  // Inlining costs the compiler more time than it saves in code that spends little time in any one place.
  setFlagsFromString('--max-inlined-bytecode-size-cumulative=150');
  const pool = new Piscina({
    filename: new URL('extractor.js', import.meta.url).href,
    minThreads: isNeededSoon ? 1 : 0,
    maxThreads: PARSING_THREADS,
    idleTimeout: 60_000,
    resourceLimits: { maxYoungGenerationSizeMb: 64 },
  });
  return { extract: (mails) => pool.run(mails), close: () => pool.destroy() };
}
