import { copyArchive } from '../archive/admin/backup.ts';
import { BadInput } from '../archive/errors.ts';
import { formatCount } from '../archive/phrases/count.ts';
import { readStoreLocation } from '../settings/settings.ts';
import { countRows } from '../store/ingest/pending.ts';
import { describeLocation, hasArchive, withReadOnlyArchive } from '../store/open.ts';
import { archiveFile } from './archive-file.ts';
import { withProgress } from './progress.ts';
import { printLines, warn } from './terminal.ts';
import { withExtractor } from './with-extractor.ts';

export default async function restore(path: string): Promise<void> {
  const file = archiveFile(path);
  if (!(await hasArchive({ file }))) throw new BadInput(`there is no archive at ${file}`);
  await withReadOnlyArchive(file, (source) =>
    withExtractor(async (target, extract) => {
      const mails = await withProgress((show) => copyArchive(source, target, extract, show));
      await printLines(
        `Copied ${formatCount(mails, 'mail')} into ${describeLocation(readStoreLocation(process.env))}`,
      );
      const setAside = await countRows(target.read, 'set_aside');
      if (setAside > 0) warn(`${formatCount(setAside, 'mail')} set aside; "patchtrail status" says why`);
    }),
  );
}
