// This host's repositories of the epochs. They follow from the log, so any of them can be deleted and made again.
import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { index } from 'd3-array';
import { EpochRepository, type EpochCommit, type EpochState } from '../../git/epochs/epoch-repository.ts';
import { withMirrorLock } from '../../git/mirror-lock.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { loadEntries, loadEpochs, sumStamps } from '../../store/epochs/log.ts';
import type { EpochRow } from '../../store/epochs/schema.ts';
import { loadCompressed } from '../../store/ingest/raw-mails.ts';
import { loadList } from '../../store/read/lists.ts';
import type { Database } from '../../store/schema.ts';
import { decompress } from '../parse/compression.ts';
import { extendLog } from './extend-log.ts';

const ENTRIES_PER_READ = 1000;
const PURGED = Buffer.alloc(0);

const rootOf = (store: Store) => join(store.dataFolder, 'epochs');
const folderOf = (store: Store, list: string) => join(rootOf(store), list);

export const repositoryOf = (store: Store, { list, number }: EpochRow) =>
  new EpochRepository(join(folderOf(store, list), `${number}.git`));

/** Whether a repository in this state holds the start of its epoch, and nothing that was removed or redacted since. */
export async function isSound(db: Database, epoch: EpochRow, state: EpochState): Promise<boolean> {
  return (await sumStamps(db, epoch, state.length)) === state.stamps;
}

export async function readSoundState(store: Store, epoch: EpochRow): Promise<EpochState | undefined> {
  const state = await repositoryOf(store, epoch).readState();
  return state && (await isSound(store.read, epoch, state)) ? state : undefined;
}

/** A stamp is read before its mail, so a purge in between leaves a repository that is not sound. */
async function* commitsOf(db: Database, epoch: EpochRow, from?: EpochState): AsyncGenerator<EpochCommit> {
  let date = from?.date ?? 0;
  for (let start = from?.length ?? 0; start < epoch.length; start += ENTRIES_PER_READ) {
    const end = Math.min(start + ENTRIES_PER_READ, epoch.length);
    const entries = index(await loadEntries(db, epoch, start, end), ({ position }) => position);
    for (let position = start; position < end; position++) {
      const entry = entries.get(position);
      const compressed = entry && (await loadCompressed(db, entry.raw));
      date = entry?.date ?? date;
      const content = compressed ? decompress(compressed) : PURGED;
      yield { file: entry?.file ?? 'm', content, date, stamp: entry?.stamp ?? 0 };
    }
  }
}

/** Leaves only the sound repositories of a list, and returns their states by number. Call it under the folder's lock. */
async function keepSound(store: Store, list: string, epochs: EpochRow[]): Promise<Map<number, EpochState>> {
  const states = new Map<number, EpochState>();
  for (const epoch of epochs) {
    const state = await readSoundState(store, epoch);
    if (state && state.length <= epoch.length) states.set(epoch.number, state);
  }
  const folder = folderOf(store, list);
  const unsound = (await readdir(folder).catch(() => []))
    .filter((name) => !states.has(Number.parseInt(name)))
    .map((name) => join(folder, name));
  for (const path of states.size > 0 ? unsound : [folder]) await rm(path, { recursive: true, force: true });
  return states;
}

async function loadServedEpochs({ read: db }: Store, list: string): Promise<EpochRow[]> {
  return (await loadList(db, list))?.is_clonable ? loadEpochs(db, list) : [];
}

async function writeEpochs(store: Store, list: string): Promise<void> {
  const epochs = await loadServedEpochs(store, list);
  // What is purged during one round is noticed by the next.
  for (;;) {
    const states = await keepSound(store, list, epochs);
    const behind = epochs.filter(({ number, length }) => states.get(number)?.length !== length);
    if (behind.length === 0) return;
    for (const epoch of behind) {
      const [repository, from] = [repositoryOf(store, epoch), states.get(epoch.number)];
      try {
        await repository.append(from, commitsOf(store.read, epoch, from));
        if (from) await repository.tidy();
      } catch (error) {
        await repository.delete();
        throw error;
      }
    }
  }
}

const updates = new Map<string, Promise<void>>();

/** Brings a list's log and repositories up to the moment of the call. Callers that come together share the work. */
export async function updateEpochs(store: Store, list: string): Promise<void> {
  const folder = folderOf(store, list);
  async function update() {
    await extendLog(store, list);
    await withMirrorLock(folder, {}, () => writeEpochs(store, list));
  }
  // One that is under way may have begun before the last change. Its own callers learn of its failure.
  await updates.get(folder)?.catch(() => undefined);
  if (!updates.has(folder))
    updates.set(
      folder,
      update().finally(() => updates.delete(folder)),
    );
  await updates.get(folder);
}

/**
 * Deletes from this host each repository that holds removed or redacted mail, or whose list is not clonable. It passes
 * over a list that is being written, since the writer checks that when it is done.
 */
export async function purgeEpochs(store: Store, { isPrivate = false } = {}): Promise<void> {
  const entries = await readdir(rootOf(store), { withFileTypes: true }).catch(() => []);
  for (const { name: list } of entries.filter((entry) => entry.isDirectory()))
    await withMirrorLock(folderOf(store, list), { skipsIfBusy: true }, async () => {
      await keepSound(store, list, isPrivate ? [] : await loadServedEpochs(store, list));
    });
}
