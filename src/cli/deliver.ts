import { existsSync } from 'node:fs';
import { Verifier } from '../archive/authenticity/verifier.ts';
import { BadInput } from '../archive/errors.ts';
import { deliverMail, loadKnownLists, NOT_LIST_MAIL } from '../archive/ingest/deliver.ts';
import { indexStoredHere } from '../archive/ingest/indexer.ts';
import type { Extractor } from '../archive/parse/extract.ts';
import { readKeepsNoArchive, readLists } from '../settings/settings.ts';
import { readVerifierSettings } from '../settings/verifier.ts';
import { collectMail } from '../sources/files/mail-file.ts';
import { warn } from '../terminal/terminal.ts';
import { EX_DATAERR, EX_NOUSER } from './sysexits.ts';
import { withExistingStore, withStore } from './with-store.ts';

export default async function deliver(extract: Extractor, { list }: { list?: string }): Promise<void> {
  const { env } = process;
  const mail = await collectMail(process.stdin[Symbol.asyncIterator](), 'deliver');
  const configured = await readLists(env);
  const keepsNoArchive = readKeepsNoArchive(env);
  // A mail server clears the environment. Without the setting, or with a mistyped one, mail must not go to a new archive.
  const mayCreate = !env.DATABASE_URL && existsSync(env.PATCHTRAIL_DATA ?? '');
  await (mayCreate ? withStore : withExistingStore)(async (store) => {
    const known = await loadKnownLists(store, configured, list ? [list] : []);
    const lists = known.filter(({ name }) => name === (list ?? name));
    const verifier = new Verifier(store.read, readVerifierSettings(env));
    try {
      const { skipped } = await deliverMail(store, indexStoredHere(store, verifier.extend(extract)), mail, {
        lists,
        keepsNoArchive,
      });
      if (skipped !== 'not-list-mail') return;
      warn(list ? `the mail's header does not name the list ${list}` : NOT_LIST_MAIL);
      process.exitCode = EX_NOUSER;
    } catch (error) {
      if (!(error instanceof BadInput)) throw error;
      warn(error.message);
      process.exitCode = EX_DATAERR;
    } finally {
      verifier.stop();
    }
  });
}
