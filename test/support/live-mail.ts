import { Verifier } from '../../src/archive/authenticity/verifier.ts';
import { indexAllPending } from '../../src/archive/index/pipeline.ts';
import { deliverMail } from '../../src/archive/ingest/deliver.ts';
import { indexByJobs } from '../../src/archive/ingest/indexer.ts';
import { extract } from '../../src/archive/parse/extract.ts';
import { defineList } from '../../src/mail/list-identity.ts';

/** Delivers mails as a list's server does, and indexes them with their checks. `dns` is from ./dkim.ts. */
export async function deliverLive(store, dns, mails, { list = 'dev', trustedMailServers = [] } = {}) {
  const rules = { lists: [defineList(list)], isPost: true };
  for (const raw of await Promise.all(mails))
    await deliverMail(
      store,
      indexByJobs(() => {}),
      { raw, size: raw.length, origin: 'test' },
      rules,
    );
  const verifier = new Verifier(store.read, { dns: dns.address, trustedMailServers });
  // A busy machine must not pass for slow DNS.
  for (const { raw } of await store.read.selectFrom('due_verifications').select('raw').execute())
    await verifier.canFinish(raw);
  await indexAllPending(store, verifier.extend(extract));
}
