import { existsSync, statSync } from 'node:fs';
import { extname, join, resolve } from 'node:path';
import { backUp, copyArchive } from '../archive/copy.ts';
import { BadInput } from '../archive/errors.ts';
import { reindex as reindexAll, retrySetAside } from '../archive/reindex.ts';
import { removeMail } from '../archive/remove.ts';
import { counted } from '../common/counted.ts';
import { ARCHIVE_FILE, readStoreLocation } from '../settings/settings.ts';
import { countRows } from '../store/ledger.ts';
import { describeLocation, openStore } from '../store/open.ts';
import { withProgress } from './progress.ts';
import { printLines } from './terminal.ts';
import { withExtractor } from './with-extractor.ts';
import { withStore } from './with-store.ts';

/** A folder stands for the archive in it, as in PATCHTRAIL_DATA. */
function archiveFile(path: string): string {
  const isFolder =
    statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? (path.endsWith('/') || extname(path) === '');
  return resolve(isFolder ? join(path, ARCHIVE_FILE) : path);
}

export async function reindex(): Promise<void> {
  const mails = await withExtractor((store, extract) =>
    withProgress((show) => reindexAll(store, extract, show)),
  );
  await printLines(`Indexed ${counted(mails, 'mail')} again`);
}

export async function retry(): Promise<void> {
  await withExtractor(async (store, extract) => {
    const tried = await retrySetAside(store, extract);
    await printLines(
      `Tried ${counted(tried, 'mail')} again; ${await countRows(store.read, 'set_aside')} still set aside`,
    );
  });
}

export async function remove(
  messageIds: string[],
  options: { setAside?: number[]; quick?: boolean },
): Promise<void> {
  if (messageIds.length === 0 && !options.setAside)
    throw new BadInput('give a Message-ID, or --set-aside with a number');
  await withStore(async (store) => {
    const copies = await removeMail(store, messageIds, options.setAside);
    await printLines(`Removed ${counted(copies, 'stored mail')}`);
    if (!options.quick) await store.scrub();
  });
}

export async function backup(path: string): Promise<void> {
  const [file, location] = [archiveFile(path), readStoreLocation(process.env)];
  // A nightly job with a wrong setting must not go on saving an empty archive.
  if ('file' in location && !existsSync(location.file))
    throw new BadInput(`there is no archive at ${location.file}; check PATCHTRAIL_DATA`);
  await withExtractor((store, extract) => withProgress((show) => backUp(store, file, extract, show)));
  await printLines(`Wrote ${file}`);
}

export async function restore(path: string): Promise<void> {
  const file = archiveFile(path);
  if (!statSync(file, { throwIfNoEntry: false })?.size) throw new BadInput(`there is no archive at ${file}`);
  const source = await openStore({ file });
  const mails = await withExtractor((target, extract) =>
    withProgress((show) => copyArchive(source, target, extract, show)),
  ).finally(() => source.close());
  await printLines(
    `Copied ${counted(mails, 'mail')} into ${describeLocation(readStoreLocation(process.env))}`,
  );
}
