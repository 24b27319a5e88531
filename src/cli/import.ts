import { asError } from 'catch-unknown';
import type { Extractor } from '../archive/parse/extract.ts';
import { importMail } from '../archive/ingest/import.ts';
import { readKeepsNoArchive } from '../settings/settings.ts';
import { fileSource } from '../sources/files/file-source.ts';
import { Inputs } from '../sources/files/inputs.ts';
import { isOutage } from '../store/dialect/dialect.ts';
import { describeCounts, reportingObserver, warnOfLeftOut } from './import-report.ts';
import { Progress } from '../terminal/progress.ts';
import { printJson, printLines, warn } from '../terminal/terminal.ts';
import { EX_TEMPFAIL } from './sysexits.ts';
import { withStore } from './with-store.ts';

export interface ImportFlags {
  list: string;
  json?: boolean;
  notify?: boolean;
}

export default async function importPaths(
  extract: Extractor,
  paths: string[],
  options: ImportFlags,
): Promise<void> {
  const inputs = await Inputs.find(paths);
  const progress = new Progress();
  await withStore(async (store) => {
    const counts = await importMail(
      store,
      extract,
      fileSource(inputs.withWithdrawals()),
      {
        list: options.list,
        isNews: options.notify ?? false,
        keepsNoArchive: readKeepsNoArchive(process.env),
      },
      reportingObserver(progress, (read) => inputs.shareOf(read)),
    );
    progress.clear();
    warnOfLeftOut(counts);
    if (counts.read + counts.withdrawn + counts.held === 0) process.exitCode = 1;
    await (options.json ? printJson(counts) : printLines(`Read ${describeCounts(counts, progress.seconds)}`));
  }).catch((error: unknown) => {
    const { message, cause } = asError(error);
    if (!paths.includes('-') || ![error, cause].some(isOutage)) throw error;
    // The pipe may be a mail server's, which bounces the mail on any other status.
    warn(message);
    process.exitCode = EX_TEMPFAIL;
  });
}
