import { setFlagsFromString } from 'node:v8';
import type { Logger } from 'pino';
import type { Extractor } from '../src/archive/parse/extract.ts';
import type { ViewParser } from '../src/archive/parse/views.ts';
import type { ParsingTask } from './extractor.ts';
import { OverLimit, ProcessPool } from './processes/pool.ts';
import type { Limits } from './processes/protocol.ts';

/** An ordinary mail takes a millisecond. These leave room for a patch of tens of megabytes. */
export const PARSING_LIMITS = { seconds: 10, megabytes: 512 };
const PROCESS_IDLE_MS = 60_000;

/** Parsing, indexing and pages spend little time in any one function, so eager optimising costs more than it saves. */
export const COMPILER_FLAGS = [
  '--max-inlined-bytecode-size-cumulative=150',
  // Later releases of V8 have no such flag, and would print an error.
  ...(process.versions.node.startsWith('20.') ? ['--interrupt-budget=400000'] : []),
];

/**
 * V8 sizes a heap by what stays alive, which here is little, and would then collect all of it after each batch.
 * With much more than this, ordinary mail would bloat a process so far that it is replaced.
 */
const HEAP_FLAGS = ['--min-semi-space-size=16', '--initial-old-space-size=64', '--single-threaded-gc'];

export interface ExtractorPool {
  extract: Extractor;
  parseViews: ViewParser;
  close(): Promise<void>;
}

interface ExtractorOptions {
  /** The default is one, since each may take as much memory as the limit allows. */
  processes?: number;
  limits?: Required<Limits>;
  log?: Pick<Logger, 'warn'>;
}

/** Starts the processes that parse mail. A mail that passes a limit gives a failure, and the others their results. */
export function startExtractorPool(
  isNeededSoon = true,
  { processes = 1, limits = PARSING_LIMITS, log }: ExtractorOptions = {},
): ExtractorPool {
  // A second thread for the collector spends more time waiting than it saves.
  for (const flag of [...COMPILER_FLAGS, '--no-parallel-scavenge']) setFlagsFromString(flag);
  const pool = new ProcessPool<ParsingTask, object[]>({
    entry: new URL('extractor.js', import.meta.url),
    limits,
    nodeFlags: [...COMPILER_FLAGS, ...HEAP_FLAGS],
    // A parser opens no connection, and Node would parse these certificates as it starts.
    env: { ...process.env, NODE_EXTRA_CA_CERTS: undefined },
    minProcesses: isNeededSoon ? 1 : 0,
    maxProcesses: processes,
    // A process then has its next batch at hand while the main one is busy with a commit.
    tasksPerProcess: 3,
    idleMs: PROCESS_IDLE_MS,
  });
  const reasons = {
    time: `parsing the mail passed the limit of ${limits.seconds} s of processor time`,
    memory: `parsing the mail passed the limit of ${limits.megabytes} MB of memory`,
  };

  async function parse(task: ParsingTask): Promise<object[]> {
    if (task.mails.length === 0) return [];
    try {
      return await pool.run(task);
    } catch (error) {
      if (!(error instanceof OverLimit)) throw error;
      const { limit, step } = error.breach;
      const parsePart = (from: number, to?: number) =>
        parse({ ...task, mails: task.mails.slice(from, to) } as ParsingTask);
      const giveUp = () => {
        const failure = { id: task.mails[step]?.id, reason: reasons[limit] };
        log?.warn({ raw: failure.id, reason: failure.reason }, 'stopped parsing a mail');
        return [failure];
      };
      // The other mails may have taken the memory, so it gets another try without them.
      const stopped =
        limit === 'memory' && task.mails.length > 1 ? parsePart(step, step + 1) : Promise.resolve(giveUp());
      return (await Promise.all([parsePart(0, step), stopped, parsePart(step + 1)])).flat();
    }
  }

  return {
    extract: (mails, form) => parse({ mails, form }) as ReturnType<Extractor>,
    parseViews: ((mails, request) => parse({ mails, request } as ParsingTask)) as ViewParser,
    close: () => pool.close(),
  };
}
