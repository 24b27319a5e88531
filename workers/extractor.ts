// The entry point of each parsing thread.
import { setImmediate } from 'node:timers/promises';
import { extract, type Extractor } from '../src/archive/extract.ts';

let turn: Promise<unknown> = Promise.resolve();

/** One batch at a time, or all would end together and late. The pause lets the last result leave first. */
export default function extractInTurn(task: Parameters<Extractor>) {
  const results = turn.then(() => setImmediate()).then(() => extract(...task));
  turn = results.catch(() => undefined);
  return results;
}
