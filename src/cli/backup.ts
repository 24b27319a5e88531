import { constants } from 'node:os';
import { backUp } from '../archive/admin/backup.ts';
import { archiveFile } from './archive-file.ts';
import { withProgress } from '../terminal/progress.ts';
import { printLines } from '../terminal/terminal.ts';
import { withExtractor } from './with-extractor.ts';
import { requireArchive } from './with-store.ts';

/** A shell reports a process that a signal ended with this status plus the signal's number. */
const SIGNAL_EXIT_BASE = 128;

export default async function backup(path: string): Promise<void> {
  const file = archiveFile(path);
  await requireArchive();
  // By default a signal skips the exit handlers, which would leave the unfinished backup behind.
  for (const signal of ['SIGINT', 'SIGTERM'] as const)
    process.once(signal, () => process.exit(SIGNAL_EXIT_BASE + constants.signals[signal]));
  await withExtractor((store, extract) => withProgress((show) => backUp(store, file, extract, show)));
  await printLines(`Wrote ${file}`);
}
