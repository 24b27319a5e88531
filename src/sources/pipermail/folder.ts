// Reads the numbers of a pipermail archive on disk: Mailman's own folder, or a download of it.
import { createReadStream, statSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { readMailFile } from '../files/mail-file.ts';
import { charsetOfFile, labelled } from './charset.ts';
import { DATE_PAGE, MAX_DATE_PAGE_BYTES, readDatePage, type Entry } from './date-page.ts';
import { toVolume, type Volume } from './index-page.ts';
import { toSlot, type Slot } from './numbers.ts';

/** Of a volume's two files the .txt counts, since the .txt.gz is made only once a night. */
export async function listVolumes(folder: string): Promise<Volume[]> {
  const volumes = (await readdir(folder)).sort().flatMap((file) => toVolume(file, '') ?? []);
  const byName = new Map(volumes.toReversed().map((volume) => [volume.name, volume]));
  return [...byName.values()].sort((a, b) => a.start - b.start);
}

export async function readVolumeFiles(folder: string, { name, file }: Volume) {
  const [page, path] = [join(folder, name, DATE_PAGE), join(folder, file)];
  const size = statSync(page, { throwIfNoEntry: false })?.size;
  if (size === undefined) throw new Error(`there is no ${page}`);
  if (size > MAX_DATE_PAGE_BYTES)
    throw new Error(`${page} is over the limit of ${MAX_DATE_PAGE_BYTES} bytes`);
  const entries: Entry[] = readDatePage(await readFile(page));
  const charset = await charsetOfFile(path);
  const slots: Slot[] = [];
  for await (const mail of readMailFile(createReadStream(path), path)) {
    if (!('raw' in mail)) throw new Error(`cannot read ${path}: ${mail.skipped}`);
    slots.push(toSlot(labelled(mail, charset).raw));
  }
  return { entries, slots };
}
