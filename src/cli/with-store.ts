import { asError } from 'catch-unknown';
import { BadInput } from '../archive/errors.ts';
import { openArchive } from '../plugins.ts';
import { readMailmap } from '../settings/mailmap.ts';
import { readStoreLocation } from '../settings/settings.ts';
import { hasRows } from '../store/admin/tables.ts';
import type { Store } from '../store/dialect/dialect.ts';
import { describeLocation, hasArchive } from '../store/open.ts';
import { warn } from '../terminal/terminal.ts';

/** An upgrade or a killed import leaves this work, and no daemon may be running to do it. */
async function catchUp(store: Store): Promise<void> {
  const isUnassembled = await hasRows(store.read, 'unassembled');
  // A running import settles its own series, and a reader must not wait for it.
  if (!isUnassembled && (!(await hasRows(store.read, 'unsettled')) || (await store.isLocked()))) return;
  try {
    const { finishSomeThreads, finishThreads } = await import('../archive/index/catch-up.ts');
    await (isUnassembled ? finishThreads : finishSomeThreads)(store);
  } catch (error) {
    // A full disk may be what stopped the import, and `status` and `backup` must work then.
    if (!store.isOutage(error)) throw error;
    warn(`some threads and series are not up to date, and cannot be written: ${asError(error).message}`);
  }
}

/** Opens the archive, and creates it if there is none. */
export async function withStore<Result>(work: (store: Store) => Promise<Result>): Promise<Result> {
  const aliases = readMailmap(process.env);
  const store = await openArchive(readStoreLocation(process.env));
  try {
    // A command that is run without the daemon's settings must not take the daemon's aliases back.
    if (aliases) await (await import('../archive/repositories/mailmap.ts')).applyAliasSetting(store, aliases);
    await catchUp(store);
    return await work(store);
  } finally {
    await store.close();
  }
}

/** Fails if there is no archive. A wrong setting would otherwise make a nightly job back up a new, empty one. */
export async function requireArchive(): Promise<void> {
  const location = readStoreLocation(process.env);
  if (await hasArchive(location)) return;
  const setting = 'file' in location ? 'PATCHTRAIL_DATA' : 'DATABASE_URL';
  throw new BadInput(`there is no archive at ${describeLocation(location)}; check ${setting}`);
}

/** For a command that reads an archive or changes what is in it, and so has no use for a new one. */
export async function withExistingStore<Result>(work: (store: Store) => Promise<Result>): Promise<Result> {
  await requireArchive();
  return withStore(work);
}
