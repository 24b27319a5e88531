import { BadInput } from '../archive/errors.ts';
import { shortCommitId } from '../archive/phrases/commit.ts';
import { BASE_DESCRIPTIONS } from '../archive/read/landing-phrases.ts';
import { requireMail } from '../archive/read/mail.ts';
import { describeMissing } from '../archive/read/series-phrases.ts';
import { readSeries } from '../archive/read/series-record.ts';
import { repairSeries } from '../archive/repair/repair-series.ts';
import { repairPatch } from '../archive/repair/repair.ts';
import { printBytes, printJson, warn } from '../terminal/terminal.ts';
import { withExistingStore } from './with-store.ts';

interface Options {
  base?: string;
  directory?: string;
  series?: boolean;
  allTags?: boolean;
  json?: boolean;
}

async function printSeries(messageId: string, { json, base, directory, allTags }: Options): Promise<void> {
  const repair = await withExistingStore(async (store) => {
    const row = await requireMail(store.read, messageId);
    const series = await readSeries(store.read, row);
    if (series.missingCount > 0) warn(`the series is incomplete: it lacks ${describeMissing(series)}`);
    return repairSeries(store, { row, base, directory, allTags });
  });
  const mbox = Buffer.from(repair.mbox);
  if (json) return printJson({ ...repair, mbox: mbox.toString() });
  const against = `${shortCommitId(repair.base)} (${BASE_DESCRIPTIONS[repair.baseSource]})`;
  for (const patch of repair.repaired) warn(`<${patch.messageId}> is a reconstruction, against ${against}`);
  return printBytes(mbox);
}

export default async function repair(messageId: string, options: Options): Promise<void> {
  const { json, series, allTags, base, directory } = options;
  if (series) return printSeries(messageId, options);
  if (allTags) throw new BadInput('expected --series with --all-tags, since a diff has no trailers');
  const repaired = await withExistingStore(async (store) =>
    repairPatch(store, { base, directory, row: await requireMail(store.read, messageId) }),
  );
  const diff = Buffer.from(repaired.diff);
  return json ? printJson({ ...repaired, diff: diff.toString() }) : printBytes(diff);
}
