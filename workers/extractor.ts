// The entry point of each parsing thread.
import { setImmediate } from 'node:timers/promises';
import { extract, type Extractor } from '../src/archive/index/extract.ts';
import pLimit from 'p-limit';

const inTurn = pLimit(1);

/** Parses one batch at a time, or all would finish together and late. The pause lets the previous result be sent first. */
export default function extractInTurn(task: Parameters<Extractor>) {
  return inTurn(() => setImmediate().then(() => extract(...task)));
}
