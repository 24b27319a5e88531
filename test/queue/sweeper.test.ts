import { startSweeper } from '../../src/queue/sweeper.ts';
import { eventually } from '../support/processes.ts';

const HOUR_MS = 3_600_000;

test('calls during a sweep bring one more, even when that sweep fails', async () => {
  const errors = [];
  let sweeps = 0;
  async function sweep() {
    if (++sweeps > 1) return;
    sweeper.wake();
    sweeper.wake();
    throw new Error('locked');
  }
  const sweeper = startSweeper(sweep, HOUR_MS, (error) => errors.push(String(error)));
  await eventually(() => expect(sweeps).toBe(2));
  await sweeper.stop();
  expect([sweeps, errors]).toEqual([2, ['Error: locked']]);
});
