import { setImmediate as nextTurn } from 'node:timers/promises';
import { Pipeline } from '../../src/archive/index/pipeline.ts';

const PACE = { maxPerCommit: 6, ahead: 4 };
const numbers = (count) => Array.from({ length: count }, (_, at) => at);

async function afterTurns(turns, value) {
  for (let turn = 0; turn < turns; turn++) await nextTurn();
  return value;
}

test('batches are committed in their order, in commits that grow, and few are held', async () => {
  const commits = [];
  let mostHeld = 0;
  const pipeline = new Pipeline(PACE, async (batches) => void commits.push(await afterTurns(5, batches)));
  for (const batch of numbers(200)) {
    await pipeline.add(afterTurns((batch * 7) % 11, batch));
    mostHeld = Math.max(mostHeld, batch + 1 - commits.flat().length);
  }
  await pipeline.drain();
  expect(commits.flat()).toEqual(numbers(200));
  expect([commits[0].length, commits.at(-2).length]).toEqual([1, 6]);
  expect(mostHeld).toBeLessThan(15);
});

test('nothing is committed after a batch that failed', async () => {
  const committed = [];
  const pipeline = new Pipeline(PACE, async (batches) => void committed.push(...batches));
  await pipeline.add(afterTurns(3, 'first'));
  await pipeline.add(Promise.reject(new Error('unreadable')));
  await pipeline.add(Promise.resolve('third'));
  await expect(pipeline.drain()).rejects.toThrow('unreadable');
  expect(committed).toEqual(['first']);
});
