import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { startExtractorPool } from '../../workers/extractor-pool.ts';
import { importMail } from '../archive/ingest/import.ts';
import { openArchive } from '../plugins.ts';
import { readStoreLocation } from '../settings/settings.ts';
import { fileSource } from '../sources/files/file-source.ts';
import { Inputs } from '../sources/files/inputs.ts';

const EXAMPLE_MBOX = fileURLToPath(new URL('../../../examples/fabric-dev.mbox', import.meta.url));

export async function createExampleArchive() {
  const folder = await mkdtemp(join(tmpdir(), 'patchtrail-example-'));
  const location = readStoreLocation({ PATCHTRAIL_DATA: folder });
  const source = fileSource(await Inputs.find([EXAMPLE_MBOX]));
  const store = await openArchive(location);
  const pool = startExtractorPool();
  try {
    await importMail(store, pool.extract, source, { list: 'fabric-dev', isNews: false });
  } finally {
    await Promise.all([pool.close(), store.close()]);
  }
  return { location, remove: () => rm(folder, { recursive: true, force: true }) };
}

export function introduceExample(url: string): string[] {
  return [
    '',
    'No mailbox is set and there is no archive yet, so this is an example list in a temporary folder:',
    '',
    `  ${url}/`,
    `  ${url}/api/v1/search?q=removed:tbl_size`,
    '',
    'To follow a real mailbox:',
    '',
    '  IMAP_URL=imaps://user@mail.example.org/INBOX IMAP_PASSWORD=... PATCHTRAIL_LIST=linux-rdma npm start',
    '',
  ];
}
