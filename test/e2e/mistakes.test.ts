import { existsSync, readdirSync, readFileSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import { newArchiveSettings } from '../support/database.ts';
import { mbox, series } from '../support/mail.ts';
import { query } from '../support/postgres.ts';
import { useScene } from '../support/scene.ts';

const scene = useScene();
const importSeries = (env) =>
  scene.run(['import', '--list', 'dev', scene.file('in.mbox', mbox(series('port')))], env);

test.each([
  ['notes (text)', 'there is no archive at'],
  ['meta (key, value)', 'no patchtrail archive'],
])('restore refuses a database with the table %s, and leaves it alone', async (table, reason) => {
  const file = scene.path('other.db');
  new Sqlite(file).exec(`create table ${table}`).close();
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

  await scene.run(['status']);
  expect((await scene.run(backup)).stderr).toContain('the archive is empty');
});

test('a file in place of a folder, and a pipe in place of a file, are named', async () => {
  const PATCHTRAIL_DATA = scene.file('backup.sqlite', '');
  expect((await scene.run(['status'], { PATCHTRAIL_DATA })).stderr).toContain('backup.sqlite is a file');
  expect((await scene.run(['backup', '-'])).stderr).toContain('cannot go through a pipe');
});
