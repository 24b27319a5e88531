import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import pg from 'pg';
import { connect } from '../../src/store/dialect/sqlite-connection.ts';
import { environment, MAIN } from '../support/cli.ts';
import { newArchiveSettings } from '../support/database.ts';
import { mbox, series } from '../support/mail.ts';
import { query } from '../support/postgres.ts';
import { eventually, startProcess } from '../support/processes.ts';
import { useScene } from '../support/scene.ts';

const scene = useScene();
const importSeries = (env) =>
  scene.run(['import', '--list', 'dev', scene.file('in.mbox', mbox(series('port')))], env);

test.each([
  ['notes (text)', 'there is no archive at'],
  ['meta (key, value)', 'expected a patchtrail archive'],
])('restore refuses a database with the table %s, and leaves it alone', async (table, reason) => {
  const file = scene.path('other.db');
  const other = connect(file, { readonly: false, timeout: 0 });
  other.exec(`create table ${table}`);
  other.close();
  const bytes = readFileSync(file);
  expect((await scene.run(['restore', file])).stderr).toContain(reason);
  expect(readFileSync(file).equals(bytes)).toBe(true);
  expect(readdirSync(scene.path(''))).toEqual(['other.db']);
});

test.each(['sqlite', 'postgres'])('restore writes nothing to or beside a backup of %s', async (database) => {
  const live = await newArchiveSettings(scene.path('live'), database);
  await importSeries(live);
  await scene.run(['backup', scene.path('saved')], live);
  const bytes = readFileSync(scene.path('saved/archive.sqlite'));
  expect((await scene.run(['restore', scene.path('saved')])).stdout).toContain('Copied 3 mails');
  expect(readFileSync(scene.path('saved/archive.sqlite')).equals(bytes)).toBe(true);
  expect(readdirSync(scene.path('saved'))).toEqual(['archive.sqlite']);
});

test('upkeep under a wrong setting fails, and creates no archive', async () => {
  const backup = ['backup', scene.path('backup.sqlite')];
  for (const args of [
    backup,
    ['export', '--format', 'mbox'],
    ['reindex'],
    ['retry'],
    ['status'],
    ['search', 'leak'],
    ['state', 'a@example.org'],
    ['webhook', 'list'],
    ['token', 'list'],
    ['repo', 'list'],
    ['remove', 'a@example.org'],
  ])
    expect(await scene.run(args)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('check PATCHTRAIL_DATA'),
    });
  expect(existsSync(scene.path('data'))).toBe(false);

  const wrong = await newArchiveSettings('', 'postgres');
  expect((await scene.run(backup, wrong)).stderr).toMatch(/no archive at postgres:.*check DATABASE_URL/);
  expect(
    await query(wrong.DATABASE_URL, 'select 1 from pg_tables where schemaname = current_schema()'),
  ).toEqual([]);

  await scene.status();
  expect((await scene.run(backup)).stderr).toContain('the archive is empty');
});

test('a file in place of a folder, and a pipe in place of a file, are named', async () => {
  const PATCHTRAIL_DATA = scene.file('backup.sqlite', '');
  expect(
    (await scene.run(['token', 'create', 'ci', '--scope', 'read'], { PATCHTRAIL_DATA })).stderr,
  ).toContain('backup.sqlite is a file');
  expect((await scene.run(['backup', '-'])).stderr).toContain('cannot go through a pipe');
});

test('restore blames a damaged backup, and not the new archive', async () => {
  await importSeries({});
  const file = scene.path('backup.sqlite');
  await scene.run(['backup', file]);
  const backup = connect(file, { readonly: true, timeout: 0 });
  const [{ page, size }] = backup
    .prepare(
      "select rootpage as page, page_size as size from sqlite_schema, pragma_page_size where name = 'facts'",
    )
    .all([]);
  backup.close();
  writeFileSync(file, readFileSync(file).fill(0, (page - 1) * size, page * size));
  const { stderr } = await scene.run(['restore', file], { PATCHTRAIL_DATA: scene.path('new') });
  expect(stderr).toContain('cannot read facts in the archive to copy from');
});

test('a backup that is interrupted leaves nothing behind', async () => {
  const live = await newArchiveSettings('', 'postgres');
  await importSeries(live);
  // The lock holds the backup up halfway.
  const client = await scene.keep(new pg.Client(live.DATABASE_URL), (each) => each.end());
  await client.connect();
  await client.query('begin; lock table facts');
  const backup = startProcess(process.execPath, [MAIN, 'backup', scene.path('saved')], {
    env: environment(live),
  });
  await eventually(async () =>
    expect(
      (await client.query("select 1 from pg_locks where relation = 'facts'::regclass and not granted")).rows,
    ).toHaveLength(1),
  );
  expect(await backup.stop('SIGINT')).toBe(130);
  expect(readdirSync(scene.path('saved'))).toEqual([]);
});
