import { sql } from 'kysely';
import { readStoreLocation } from '../../src/settings/settings.ts';
import { openStore } from '../../src/store/open.ts';
import { newArchiveSettings } from '../support/database.ts';
import { reaches, usePool } from '../support/pool.ts';
import { eventually } from '../support/processes.ts';

const rig = usePool();

test('a cancelled query stops working', async () => {
  const location = readStoreLocation(await newArchiveSettings(rig.folder));
  const store = await openStore(location);
  const hasServer = 'url' in location;
  const runsOnServer = async () => {
    const active = sql`select 1 from pg_stat_activity where state = 'active' and query like 'with recursive endless%'`;
    return hasServer && (await active.execute(store.read)).rows.length > 0;
  };
  const client = new AbortController();
  const running = rig
    .start()
    .run({ steps: ['query'], location, pidFile: rig.pidFile }, { signal: client.signal });
  const pid = await rig.announcedPid();
  await eventually(async () => expect(await runsOnServer()).toBe(hasServer));
  client.abort();
  await expect(running).rejects.toThrow('aborted');
  await reaches(pid, 'gone');
  await eventually(async () => expect(await runsOnServer()).toBe(false));
  await store.close();
});
