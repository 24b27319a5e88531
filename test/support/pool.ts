import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ProcessPool } from '../../workers/processes/pool.ts';
import { eventually } from './processes.ts';

export const entry = new URL('costly-process.js', import.meta.url);
export const BASICS = { limits: { megabytes: 250 }, minProcesses: 0, maxProcesses: 1, idleMs: 60_000 };

/** An orphan stays a zombie where nothing reaps it. */
function stateOf(pid) {
  try {
    return readFileSync(`/proc/${pid}/stat`, 'utf8').split(' ')[2].replace('Z', 'gone');
  } catch {
    return 'gone';
  }
}

export const reaches = (pid, state) => eventually(() => expect(stateOf(pid)).toBe(state));

/** Gives each test a pool of costly-process.js, and a file in which a task can announce its process. */
export function usePool() {
  let pool;
  const rig: any = {
    start: (options = {}) => (pool = new ProcessPool({ ...BASICS, entry, ...options })),
    announcedPid: () =>
      eventually(() => {
        const pid = Number(readFileSync(rig.pidFile, 'utf8'));
        expect(pid).toBeGreaterThan(0);
        return pid;
      }),
  };
  beforeEach(() => {
    rig.folder = mkdtempSync(join(tmpdir(), 'patchtrail-test-'));
    rig.pidFile = join(rig.folder, 'pid');
  });
  afterEach(async () => {
    await pool?.close();
    rmSync(rig.folder, { recursive: true, force: true });
  });
  return rig;
}
