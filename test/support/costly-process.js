// A child process for the tests of the pool, whose tasks are costly on demand.
import { writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { serveTasks } from '../../dist/workers/processes/serve.js';

const ENDLESS_QUERY =
  'with recursive endless(n) as (select 1 from meta union all select 1 from endless) select count(*) from endless';

const held = [];
const STEPS = {
  spin() {
    for (;;);
  },
  fillBuffers() {
    for (const kept = []; ;) kept.push(Buffer.alloc(1 << 20, 1));
  },
  bloat: () => held.push(Buffer.alloc(130 << 20, 1)),
  hang: () => new Promise(() => undefined),
  pause: () => sleep(100),
  suspend: () => process.kill(process.pid, 'SIGSTOP'),
  crash: () => process.exit(3),
  announce: ({ pidFile }) => writeFileSync(pidFile, String(process.pid)),
  async query(task) {
    const { openStore } = await import('../../dist/src/store/open.js');
    const store = await openStore(task.location);
    STEPS.announce(task);
    await store.read.executeQuery({ sql: ENDLESS_QUERY, parameters: [], query: { kind: 'RawNode' } });
  },
};

serveTasks(async (task, beginStep) => {
  for (const [at, step] of task.steps.entries()) {
    beginStep(at % (task.stepsInRound ?? Infinity));
    await STEPS[step](task);
  }
  return process.pid;
});
