// The entry point of each parsing thread.
import { setImmediate } from 'node:timers/promises';
import { extract, type StoredMail } from '../src/archive/extract.ts';

let turn: Promise<unknown> = Promise.resolve();

/** One batch at a time, or all would end together and late. The pause lets the last result leave first. */
export default function extractInTurn(mails: StoredMail[]) {
  const results = turn.then(() => setImmediate()).then(() => extract(mails));
  turn = results.catch(() => undefined);
  return results;
}
