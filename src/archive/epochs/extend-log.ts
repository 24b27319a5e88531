// Writes down what has come to a list and what has left it. That fixes the order, dates and epochs of the commits for good.
import { setImmediate as yieldToRequests } from 'node:timers/promises';
import { median } from 'd3-array';
import type { Store } from '../../store/dialect/dialect.ts';
import {
  loadArriving,
  loadEpochs,
  noteLogged,
  saveEntries,
  selectArriving,
  selectLeaving,
  takeLeaving,
} from '../../store/epochs/log.ts';
import type { EpochEntry, EpochRow } from '../../store/epochs/schema.ts';
import { loadList } from '../../store/read/lists.ts';
import { bit, type Database } from '../../store/schema.ts';

const EPOCH_BYTES = 1024 ** 3;
/** What a commit and its tree take in a pack and its index. */
const COMMIT_BYTES = 250;
const ENTRIES_PER_TRANSACTION = 1000;
/** A few wrong dates among this many mails do not move their median. */
const NEIGHBOURS = 15;

type Step = Pick<EpochEntry, 'raw' | 'file' | 'date'> & { bytes: number };

/**
 * A live mail has the time when it came. Old mail has its Date, but no later one than the mails after it, since a
 * wrong date in the future would be passed on to all of those.
 */
async function arrivalsOf(db: Database, list: string, among: number[]): Promise<Step[]> {
  const mails = await loadArriving(db, list, among);
  const dates = mails.map(({ date, received, is_live }) => (is_live ? received : Math.min(date, received)));
  return mails.map(({ raw, bytes, is_live }, at) => {
    const own = dates[at] ?? 0;
    const usual = is_live ? own : (median(dates.slice(at, at + NEIGHBOURS).filter(Boolean)) ?? own);
    return { raw, file: 'm', date: Math.floor(Math.min(own, usual)), bytes };
  });
}

async function departuresOf(db: Database, list: string, among: number[]): Promise<Step[]> {
  return (await takeLeaving(db, list, among)).map((raw) => ({ raw, file: 'd', date: 0, bytes: 0 }));
}

async function append(db: Database, list: string, steps: Step[], epochBytes: number): Promise<void> {
  let epoch = (await loadEpochs(db, list)).at(-1) ?? { list, number: 0, length: 0, bytes: 0, date: 0 };
  const touched = new Set<EpochRow>();
  const entries = steps.map(({ raw, file, date, bytes }) => {
    if (epoch.bytes >= epochBytes) epoch = { ...epoch, number: epoch.number + 1, length: 0, bytes: 0 };
    touched.add(epoch);
    epoch.bytes += bytes + COMMIT_BYTES;
    // `git clone --shallow-since` stops at the first commit that is too old, so dates never fall.
    epoch.date = Math.max(epoch.date, date);
    const place = { list, epoch: epoch.number, position: epoch.length++ };
    return { ...place, raw, file, date: epoch.date, is_current: bit(file === 'm') };
  });
  await saveEntries(db, [...touched], entries);
}

/** The whole list is compared outside the write lock, and only the difference is looked at again under it. */
export async function extendLog(store: Store, list: string, epochBytes = EPOCH_BYTES): Promise<void> {
  const row = await loadList(store.read, list);
  if (!row?.is_clonable || row.logged === row.changes) return;
  // public-inbox withdraws by content, so a copy must leave before another of the same mail comes.
  const parts = await store.snapshot(async (db) => [
    { copies: await selectLeaving(db, list).execute(), stepsOf: departuresOf },
    { copies: await selectArriving(db, list).execute(), stepsOf: arrivalsOf },
  ]);
  for (const { copies, stepsOf } of parts)
    for (let at = 0; at < copies.length; at += ENTRIES_PER_TRANSACTION) {
      const among = copies.slice(at, at + ENTRIES_PER_TRANSACTION).map(({ raw }) => raw);
      await store.write(async (db) => append(db, list, await stepsOf(db, list, among), epochBytes));
      await yieldToRequests();
    }
  await store.write((db) => noteLogged(db, list, row.changes));
}
