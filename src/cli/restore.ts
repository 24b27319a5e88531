import { restoreArchive } from '../archive/admin/backup.ts';
import { listTokens } from '../archive/access/tokens.ts';
import { BadInput } from '../archive/errors.ts';
import { listWebhooks } from '../archive/notifications/webhooks.ts';
import { formatCount } from '../archive/phrases/count.ts';
import { readStoreLocation } from '../settings/settings.ts';
import { countRows } from '../store/ingest/pending.ts';
import { describeLocation, hasArchive, withReadOnlyArchive } from '../store/open.ts';
import type { Database } from '../store/schema.ts';
import { archiveFile } from './archive-file.ts';
import { withProgress } from '../terminal/progress.ts';
import { printLines, table, warn } from '../terminal/terminal.ts';
import { withExtractor } from './with-extractor.ts';

/** What was revoked or removed after the backup is live again, and only the operator knows which that is. */
async function describeAccess(db: Database): Promise<string[]> {
  const tokens = (await listTokens(db)).filter(({ revoked }) => !revoked);
  const webhooks = await listWebhooks(db);
  const section = (heading: string, rows: string[][]) =>
    rows.length > 0 ? [heading, ...table(rows).map((line) => `  ${line}`)] : [];
  return [
    ...section(
      'These tokens are live. Revoke any that you revoked after the backup:',
      tokens.map(({ name, scopes }) => [name, scopes.join()]),
    ),
    ...section(
      'These webhooks are back, with the secrets that they had. Remove or rotate any that you did after the backup:',
      webhooks.map(({ id, url, status }) => [String(id), url, status]),
    ),
  ];
}

export default async function restore(path: string): Promise<void> {
  const file = archiveFile(path);
  if (!(await hasArchive({ file }))) throw new BadInput(`there is no archive at ${file}`);
  await withReadOnlyArchive(file, (source) =>
    withExtractor(async (target, extract) => {
      const mails = await withProgress((show) => restoreArchive(source, target, extract, show));
      await printLines(
        `Copied ${formatCount(mails, 'mail')} into ${describeLocation(readStoreLocation(process.env))}`,
      );
      await printLines(...(await describeAccess(target.read)));
      const setAside = await countRows(target.read, 'set_aside');
      if (setAside > 0) warn(`${formatCount(setAside, 'mail')} set aside; "patchtrail status" says why`);
    }),
  );
}
