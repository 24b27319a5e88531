import { pino } from 'pino';
import { startBullDispatcher } from '../../src/queue/bull-dispatcher.ts';
import { startLocalDispatcher } from '../../src/queue/local-dispatcher.ts';
import { eventually } from '../support/processes.ts';
import { useScene } from '../support/scene.ts';

const scene = useScene();
const log = pino({ level: 'silent' });

/** A backlog whose jobs leave it once `work` has succeeded, as those in the database do. */
function backlogOf(ids, work) {
  const waiting = new Set<string>(ids);
  const started = [];
  async function run(id) {
    started.push(id);
    await work(id);
    waiting.delete(id);
  }
  return { name: 'test', concurrency: 2, due: async () => [...waiting], run, waiting, started };
}

describe.each([
  ['in this process', async (source) => startLocalDispatcher([source], log)],
  [
    'through BullMQ',
    async (source) =>
      startBullDispatcher([source], { url: (await scene.redis()).url, archiveId: 'a', works: true }, log),
  ],
])('%s', (_, start) => {
  const dispatch = (source) => scene.keep(start(source), (dispatcher) => dispatcher.stop());

  test('a job that fails runs again, and holds up no other', async () => {
    let isBroken = true;
    const source = backlogOf(['1', '2', '3'], async (id) => {
      if (id === '1' && isBroken) throw new Error('the disk is full');
    });
    await dispatch(source);
    await eventually(() => expect([...source.waiting]).toEqual(['1']));
    isBroken = false;
    await eventually(() => expect(source.waiting.size).toBe(0));
  });

  test('an id that has run can be due again, with no call to wake', async () => {
    const source = backlogOf(['1'], async () => {});
    await dispatch(source);
    await eventually(() => expect(source.waiting.size).toBe(0));
    source.waiting.add('1');
    await eventually(() => expect(source.waiting.size).toBe(0));
  });

  test('stopping finishes the jobs that run, and starts no more', async () => {
    let release;
    const released = new Promise((resolve) => (release = resolve));
    const source = backlogOf(['1', '2', '3'], () => released);
    const dispatcher = await dispatch(source);
    await eventually(() => expect(source.started).toEqual(['1', '2']));
    const stopping = dispatcher.stop();
    setImmediate(() => release());
    await stopping;
    expect([source.started, [...source.waiting]]).toEqual([['1', '2'], ['3']]);
  });
});
