import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { updateBase } from '../src/archive/bases/update.ts';
import type { ViewParser } from '../src/archive/parse/views.ts';
import type { JobType } from '../src/queue/jobs.ts';
import { listDue } from '../src/store/bases/bases.ts';
import { DUE } from '../src/store/bases/schema.ts';
import type { Store } from '../src/store/dialect/dialect.ts';
import { loadUnmatched } from '../src/store/landing/fingerprints.ts';

/** A dispatcher may look for work only now and then, so it is given several series at once. */
const SERIES_PER_SWEEP = 20;
/** A slow series is no reason to keep the next one waiting for long. */
const MAX_REST_MS = 1000;

/** Live series have a lane of their own, so that they never wait behind the backlog. */
export function baseJobs(store: Store, parser: ViewParser, signal: AbortSignal, log: Logger): JobType[] {
  const list = async (due: 'live' | 'backlog') =>
    (await listDue(store.read, DUE[due], Date.now(), SERIES_PER_SWEEP)).map(String);
  async function run(id: string): Promise<void> {
    try {
      const problem = await updateBase(store, Number(id), { parser, signal });
      if (problem) log.warn({ series: Number(id), reason: problem }, 'cannot work out a base');
    } catch (error) {
      if (!signal.aborted) throw error;
    }
  }
  /** A long backlog takes minutes, so it leaves half of that time to pages and webhooks. */
  async function runAndRest(id: string): Promise<void> {
    const started = performance.now();
    await run(id);
    if (signal.aborted || (await list('backlog')).length < SERIES_PER_SWEEP) return;
    await sleep(Math.min(performance.now() - started, MAX_REST_MS));
  }
  // Matching closes many series, which then need no work.
  const backlog = async () => ((await loadUnmatched(store.read, 1)).length > 0 ? [] : list('backlog'));
  return [
    { name: 'base', concurrency: 1, due: () => list('live'), run },
    { name: 'applies', concurrency: 1, due: backlog, run: runAndRest },
  ];
}
