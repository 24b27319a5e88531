import {
  closeSync,
  existsSync,
  fsyncSync,
  mkdirSync,
  mkdtempSync,
  openSync,
  renameSync,
  rmSync,
  chmodSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import type { Store } from '../../store/dialect/dialect.ts';
import { countRows, setAside } from '../../store/ingest/pending.ts';
import { openStore } from '../../store/open.ts';
import { listShownAfter } from '../../store/ingest/raw-mails.ts';
import type { Database } from '../../store/schema.ts';
import { resumeFromBackup } from '../../store/admin/restored.ts';
import { copyTables, findNonEmptyTable } from '../../store/admin/tables.ts';
import { BadInput } from '../errors.ts';
import type { Extractor, ExtractionFailure } from '../parse/extract.ts';
import { HISTORY, inTransaction, settleDeferred } from '../transaction.ts';

const MAILS_PER_STEP = 200;

type OnProgress = (mails: number, share: number) => void;

/** The full-text index differs between databases, so it is built again instead of copied. */
async function rebuildFullText(
  from: Database,
  to: Database,
  target: Store,
  extractor: Extractor,
  onProgress?: OnProgress,
) {
  const total = await countRows(from, 'messages');
  let [done, adding] = [0, Promise.resolve()];
  const unreadable: ExtractionFailure[] = [];
  for (let after = 0, mails; (mails = await listShownAfter(from, after, MAILS_PER_STEP)).length > 0;) {
    const [results] = await Promise.all([extractor(mails, target.fullText.form), adding]);
    unreadable.push(...results.filter((result) => 'reason' in result));
    adding = target.fullText.add(
      to,
      results.filter((result) => 'text' in result),
    );
    adding.catch(() => undefined);
    after = mails.at(-1)?.id ?? Infinity;
    done += mails.length;
    onProgress?.(done, done / total);
  }
  await adding;
  // No search will find these mails, so the status must list them as set aside.
  await setAside(
    to,
    unreadable.map(({ id, reason }) => ({ raw: id, reason })),
  );
  return total;
}

/** Copies a snapshot of an archive into an empty one. Returns the number of mails. */
async function copyInto(
  to: Database,
  target: Store,
  source: Store,
  extractor: Extractor,
  onProgress?: OnProgress,
) {
  const nonEmptyTable = await findNonEmptyTable(to);
  if (nonEmptyTable)
    throw new BadInput(
      `the archive to copy into is not empty (it has ${nonEmptyTable}); set PATCHTRAIL_DATA to a new folder, or DATABASE_URL to a new database`,
    );
  return source.snapshot(async (from) => {
    await copyTables(from, source, to, target);
    return rebuildFullText(from, to, target, extractor, onProgress);
  });
}

/** Restores in one transaction, and returns the number of mails. */
export async function restoreArchive(
  source: Store,
  target: Store,
  extractor: Extractor,
  onProgress?: OnProgress,
) {
  const mails = await target.write(async (to) => {
    const copied = await copyInto(to, target, source, extractor, onProgress);
    await resumeFromBackup(to, target);
    return copied;
  });
  // The backup may have been taken during an import.
  await inTransaction(target, settleDeferred, HISTORY);
  return mails;
}

function syncToDisk(path: string): void {
  const handle = openSync(path, 'r');
  fsyncSync(handle);
  closeSync(handle);
}

/** Writes a backup as a SQLite file. It appears only when complete, and only its owner can read it, as it holds secrets. */
export async function backUp(
  store: Store,
  file: string,
  extractor: Extractor,
  onProgress?: OnProgress,
): Promise<void> {
  if (existsSync(file)) throw new BadInput(`${file} exists already; a backup replaces nothing`);
  if (!(await findNonEmptyTable(store.read)))
    throw new BadInput('the archive is empty; check PATCHTRAIL_DATA and DATABASE_URL');
  mkdirSync(dirname(file), { recursive: true });
  const scratch = mkdtempSync(`${file}.unfinished-`);
  const draft = join(scratch, 'archive');
  const discard = () => rmSync(scratch, { recursive: true, force: true });
  process.once('exit', discard);
  try {
    if (store.saveAs) await store.saveAs(draft);
    else {
      const target = await openStore({ file: join(scratch, 'rows') });
      // A saved file expects no log beside it, so it can be opened on a read-only disk.
      await target
        .write((to) => copyInto(to, target, store, extractor, onProgress))
        .then(() => target.saveAs?.(draft))
        .finally(() => target.close());
    }
    chmodSync(draft, 0o600);
    syncToDisk(draft);
    renameSync(draft, file);
    syncToDisk(dirname(file));
  } finally {
    process.off('exit', discard);
    discard();
  }
}
