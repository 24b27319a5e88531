import { randomUUID } from 'node:crypto';
import { sql } from 'kysely';
import { readStoreLocation } from '../../src/settings/settings.ts';
import { connect } from '../../src/store/dialect/sqlite-connection.ts';
import { writeMeta } from '../../src/store/meta.ts';
import { openStore } from '../../src/store/open.ts';
import { newArchiveSettings } from '../support/database.ts';
import { reaches, usePool } from '../support/pool.ts';
import { eventually } from '../support/processes.ts';

const rig = usePool();

async function runsOnServer({ read }) {
  const active = sql`select 1 from pg_stat_activity where state = 'active' and query like 'with recursive endless%'`;
  return (await active.execute(read)).rows.length > 0;
}

/** For as long as a query reads the file, the write-ahead log cannot be emptied of what was written since. */
async function readsFile(store, file) {
  await store.write((db) => writeMeta(db, 'probe', randomUUID()));
  const connection = connect(file, { readonly: false, timeout: 0 });
  const [{ log, checkpointed }]: any = connection.prepare('pragma wal_checkpoint(passive)').all([]);
  connection.close();
  return checkpointed < log;
}

test('a cancelled query stops working', async () => {
  const location = readStoreLocation(await newArchiveSettings(rig.folder));
  const store = await openStore(location);
  const isRunning = () => ('url' in location ? runsOnServer(store) : readsFile(store, location.file));
  const client = new AbortController();
  const running = rig
    .start()
    .run({ steps: ['query'], location, pidFile: rig.pidFile }, { signal: client.signal });
  const pid = await rig.announcedPid();
  await eventually(async () => expect(await isRunning()).toBe(true));
  client.abort();
  await expect(running).rejects.toThrow('aborted');
  await reaches(pid, 'gone');
  await eventually(async () => expect(await isRunning()).toBe(false));
  await store.close();
});
