// The entry point of each parsing thread.
import { setImmediate } from 'node:timers/promises';
import { extract, type Extractor } from '../src/archive/index/extract.ts';
import pLimit from 'p-limit';

const inTurn = pLimit(1);

/** One batch at a time, or all would end together and late. The pause lets the last result leave first. */
export default function extractInTurn(task: Parameters<Extractor>) {
  return inTurn(() => setImmediate().then(() => extract(...task)));
}
