import { availableParallelism } from 'node:os';
import { setFlagsFromString } from 'node:v8';
import { Piscina } from 'piscina';
import type { Extractor } from '../src/archive/index/extract.ts';

/** One core is left to the thread that commits. More than four parsers would only wait for it. */
export const PARSING_THREADS = Math.min(4, Math.max(1, availableParallelism() - 1));
const THREAD_IDLE_MS = 60_000;

/** Parsing spends little time in any one function, so eager optimising costs more than it saves. */
function restrainCompiler(): void {
  setFlagsFromString('--max-inlined-bytecode-size-cumulative=150');
  // Later releases of V8 have no such flag, and would print an error.
  if (process.versions.node.startsWith('20.')) setFlagsFromString('--interrupt-budget=400000');
}

export function startExtractorPool(isNeededSoon = true): { extract: Extractor; close(): Promise<void> } {
  restrainCompiler();
  const pool = new Piscina({
    filename: new URL('extractor.js', import.meta.url).href,
    minThreads: isNeededSoon ? 1 : 0,
    maxThreads: PARSING_THREADS,
    // A thread then has its next batch at hand while the main one is busy with a commit.
    concurrentTasksPerWorker: 3,
    idleTimeout: THREAD_IDLE_MS,
    resourceLimits: { maxYoungGenerationSizeMb: 64 },
  });
  return { extract: (...task) => pool.run(task), close: () => pool.destroy() };
}
