import { existsSync, statSync } from 'node:fs';
import { constants } from 'node:os';
import { extname, join, resolve } from 'node:path';
import { backUp, copyArchive } from '../archive/admin/backup.ts';
import { BadInput } from '../archive/errors.ts';
import { reindex as reindexAll, retrySetAside } from '../archive/admin/reindex.ts';
import { removeMail } from '../archive/admin/remove.ts';
import { formatCount } from '../archive/phrases/count.ts';
import { asError } from 'catch-unknown';
import { ARCHIVE_FILE, readStoreLocation } from '../settings/settings.ts';
import { countRows } from '../store/ingest/pending.ts';
import { describeLocation, hasArchive, withReadOnlyArchive } from '../store/open.ts';
import { withProgress } from './progress.ts';
import { printLines, warn } from './terminal.ts';
import { withExtractor } from './with-extractor.ts';
import { requireArchive, withStore } from './with-store.ts';

/** A folder stands for the archive in it, as in PATCHTRAIL_DATA. */
function archiveFile(path: string): string {
  if (path === '-') throw new BadInput('give a file or a folder; an archive cannot go through a pipe');
  const isFolder = existsSync(path)
    ? statSync(path).isDirectory()
    : path.endsWith('/') || extname(path) === '';
  return resolve(isFolder ? join(path, ARCHIVE_FILE) : path);
}

export async function reindex(): Promise<void> {
  await requireArchive();
  const mails = await withExtractor((store, extract) =>
    withProgress((show) => reindexAll(store, extract, show)),
  );
  await printLines(`Indexed ${formatCount(mails, 'mail')} again`);
}

export async function retry(): Promise<void> {
  await requireArchive();
  await withExtractor(async (store, extract) => {
    const tried = await retrySetAside(store, extract);
    await printLines(
      `Tried ${formatCount(tried, 'mail')} again; ${await countRows(store.read, 'set_aside')} still set aside`,
    );
  });
}

export async function remove(
  messageIds: string[],
  options: { setAside?: number[]; quick?: boolean },
): Promise<void> {
  if (messageIds.length === 0 && !options.setAside)
    throw new BadInput('give a Message-ID, or --set-aside with a number');
  await requireArchive();
  await withStore(async (store) => {
    const copies = await removeMail(store, messageIds, options.setAside);
    await printLines(`Removed ${formatCount(copies, 'stored mail')}`);
    if (options.quick) return;
    await store.scrub().catch((error: unknown) => {
      throw new Error(
        `the mail is removed, but the file may keep traces: ${asError(error).message}. To clear them, name any removed Message-ID again`,
        { cause: error },
      );
    });
  });
}

export async function backup(path: string): Promise<void> {
  const file = archiveFile(path);
  await requireArchive();
  // A signal's own way out would leave the unfinished copy behind.
  for (const signal of ['SIGINT', 'SIGTERM'] as const)
    process.once(signal, () => process.exit(128 + constants.signals[signal]));
  await withExtractor((store, extract) => withProgress((show) => backUp(store, file, extract, show)));
  await printLines(`Wrote ${file}`);
}

export async function restore(path: string): Promise<void> {
  const file = archiveFile(path);
  if (!(await hasArchive({ file }))) throw new BadInput(`there is no archive at ${file}`);
  await withReadOnlyArchive(file, (source) =>
    withExtractor(async (target, extract) => {
      const mails = await withProgress((show) => copyArchive(source, target, extract, show));
      await printLines(
        `Copied ${formatCount(mails, 'mail')} into ${describeLocation(readStoreLocation(process.env))}`,
      );
      const aside = await countRows(target.read, 'set_aside');
      if (aside > 0) warn(`${formatCount(aside, 'mail')} set aside; "patchtrail status" says why`);
    }),
  );
}
