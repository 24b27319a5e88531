// What `repo sync` and `follow sync` both need while git fetches a mirror.
import type { FetchProgress } from '../git/remote-process.ts';
import { Progress } from '../terminal/progress.ts';

const PHASE_NOUNS: Record<string, string> = {
  'Receiving objects': 'fetched object',
  'Unpacking objects': 'fetched object',
  'Resolving deltas': 'resolved delta',
};

/** A git that fetches is out of the terminal's reach, so Ctrl-C must be passed on to it. */
export function abortOnExitSignal(): AbortSignal {
  const stopping = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.once(name, () => {
      stopping.abort();
      process.kill(process.pid, name);
    });
  }
  return stopping.signal;
}

/** Shows each phase of a fetch with a rate and an estimate of its own. */
export function fetchDisplay(): (progress: FetchProgress) => void {
  const lines: Record<string, Progress | undefined> = {};
  return ({ phase, done, total }) => {
    const noun = PHASE_NOUNS[phase];
    if (noun) (lines[phase] ??= new Progress(noun)).show(done, done / total);
  };
}
