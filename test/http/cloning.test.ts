import { hash } from 'node:crypto';
import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { backUp, restoreArchive } from '../../src/archive/admin/backup.ts';
import { removeMail } from '../../src/archive/admin/remove.ts';
import { extendLog } from '../../src/archive/epochs/extend-log.ts';
import { purgeEpochs } from '../../src/archive/epochs/folders.ts';
import { readEpoch, requireClonable } from '../../src/archive/epochs/serve.ts';
import { importMail } from '../../src/archive/ingest/import.ts';
import { compress } from '../../src/archive/parse/compression.ts';
import { extract } from '../../src/archive/parse/extract.ts';
import { requireMail } from '../../src/archive/read/mail.ts';
import { exportMbox } from '../../src/archive/search/export.ts';
import { setList } from '../../src/archive/tracking/lists.ts';
import { HISTORY, inTransaction } from '../../src/archive/transaction.ts';
import { keepMail } from '../../src/archive/withdrawals/decide.ts';
import { fileSource } from '../../src/sources/files/file-source.ts';
import { openStore } from '../../src/store/open.ts';
import { environment, patchtrail } from '../support/cli.ts';
import { mail } from '../support/mail.ts';
import { servePatchworkApi } from '../support/patchwork.ts';
import { startProcess } from '../support/processes.ts';
import { openServedArchive } from '../support/served-archive.ts';
import { hideMail, unhideMail } from '../../src/archive/moderation/hide.ts';
import { indexAllPending } from '../../src/archive/index/pipeline.ts';

let site;
beforeEach(async () => {
  site = await openServedArchive();
  await setList(site.store, 'dev', { description: 'Ports', address: 'dev@example.org', clonable: true });
});
afterEach(() => site.close());

const note = (day, options = {}) =>
  mail({
    id: `${day}@example.org`,
    date: `${day} Mar 2020 10:00:00 +0000`,
    body: `Day ${day}.\n`,
    ...options,
  });
const notes = (...days) => days.map((day) => note(day));
const blobOf = (raw) => hash('sha1', Buffer.concat([Buffer.from(`blob ${raw.length}\0`), raw]));
const epochUrl = (number = 0) => `${site.url}/dev/git/${number}.git`;
const ownEpoch = () => join(site.store.dataFolder, 'epochs/dev/0.git');

async function run(command, ...args) {
  const program = startProcess(command, args, { cwd: site.folder, env: environment({ HOME: site.folder }) });
  program.child.stdin.end();
  const status = await program.ended;
  if (status !== 0) throw new Error(`${command} ended with ${status}: ${program.stderr()}`);
  return program.stdout().toString();
}

/** Each commit of a repository as its file and the mail's last line, oldest first. */
async function historyOf(folder) {
  const history = [];
  for (const commit of (await run('git', '-C', folder, 'rev-list', '--reverse', 'master')).match(/\w+/g)) {
    const file = (await run('git', '-C', folder, 'ls-tree', '--name-only', commit)).trim();
    const text = await run('git', '-C', folder, 'show', `${commit}:${file}`);
    history.push(`${file} ${text.trim().split('\n').at(-1) || 'purged'}`);
  }
  return history;
}

async function cloned(...options) {
  rmSync(join(site.folder, 'clone'), { recursive: true, force: true });
  await run('git', 'clone', '--bare', ...options, epochUrl(), 'clone');
  return historyOf('clone');
}

async function manifest(from = site, path = '/manifest.js.gz') {
  return JSON.parse(gunzipSync(await (await from.call(path)).arrayBuffer()).toString());
}

function withdraw(raw) {
  const withdrawn = { prefix: 'inbox', mails: [{ raw, size: raw.length, origin: 'inbox' }] };
  return importMail(site.store, extract, fileSource([{ notice: { withdrawn } }]), {
    list: 'dev',
    isNews: false,
  });
}

async function redact(messageId, raw) {
  const [{ id }, compressed] = [await requireMail(site.store.read, messageId), await compress(raw)];
  const rewrite = async (tx) => {
    await tx.db.updateTable('raw_mails').set({ compressed }).where('id', '=', id).execute();
    tx.report([{ type: 'redacted', copies: [id], senders: [] }]);
  };
  await inTransaction(site.store, rewrite, HISTORY);
  site.isDamaged('the redacted copy was not indexed again');
}

test('public-inbox mirrors a list, and keeps up through new, hidden, returning and removed mail', async () => {
  await site.add(notes(1, 2, 3));
  await site.add(notes(20), 'other');
  await run('public-inbox-clone', `${site.url}/dev/`, 'mirror');
  const epoch = 'mirror/git/0.git';
  expect(await historyOf(epoch)).toEqual(['m Day 1.', 'm Day 2.', 'm Day 3.']);
  expect(await run('cat', 'mirror/description')).toBe('Ports\n');
  expect(await manifest(site, '/dev/manifest.js.gz')).toEqual({
    '/dev/git/0.git': {
      description: 'Ports [epoch 0]',
      fingerprint: hash('sha1', await run('git', '-C', epoch, 'show-ref')),
      modified: Number(await run('git', '-C', epoch, 'log', '-1', '--format=%ct')),
      owner: null,
      reference: null,
    },
  });
  const fetched = () => run('public-inbox-fetch', '-C', 'mirror').then(() => historyOf(epoch));

  await site.add(notes(4));
  await hideMail(site.store, ['2@example.org'], { by: 'max' });
  expect((await fetched()).slice(3)).toEqual(['d Day 2.', 'm Day 4.']);
  await unhideMail(site.store, ['2@example.org'], { by: 'max' });
  await indexAllPending(site.store, extract);
  expect((await fetched()).slice(5)).toEqual(['m Day 2.']);
  await removeMail(site.store, ['2@example.org']);
  expect(await fetched()).toEqual(['m Day 1.', 'm purged', 'm Day 3.', 'm purged', 'm Day 4.', 'm purged']);
});

test('lei mirrors every epoch, and finds the mail that is neither withdrawn nor removed', async () => {
  await site.add(notes(1, 2, 3, 4));
  await extendLog(site.store, 'dev', 600);
  await withdraw(note(1));
  await removeMail(site.store, ['3@example.org']);
  expect(Object.keys(await manifest())).toEqual(['/dev/git/0.git', '/dev/git/1.git']);
  const runtime = join(site.folder, 'run');
  mkdirSync(runtime, { mode: 0o700 });
  const lei = (...args) => run('env', `XDG_RUNTIME_DIR=${runtime}`, 'lei', ...args);
  try {
    await lei('add-external', '--mirror', `${site.url}/dev/`, 'mirror');
    const found = JSON.parse(await lei('q', '--format=json', 's:Hello')).filter(Boolean);
    expect(found.map(({ m }) => m).sort((a, b) => a.localeCompare(b))).toEqual([
      '2@example.org',
      '4@example.org',
    ]);
  } finally {
    await lei('daemon-kill');
  }
});

test('a patchtrail that follows gives the same export', async () => {
  const env = { PATCHTRAIL_DATA: join(site.folder, 'second') };
  async function expectSameAfterSync() {
    expect(await patchtrail(['follow', 'sync'], { env })).toMatchObject({ status: 0 });
    const entries = [];
    for await (const entry of (await exportMbox(site.store, { list: 'dev' })).entries) entries.push(entry);
    const { stdout } = await patchtrail(['export', '--format', 'mbox'], { env });
    expect(stdout).toBe(Buffer.concat(entries).toString());
  }
  await site.add(notes(1, 2, 3, 4));
  await extendLog(site.store, 'dev', 600);
  await patchtrail(['follow', 'add', '--list', 'dev', `${site.url}/dev/`], { env });
  await expectSameAfterSync();
  await site.add(notes(5));
  await withdraw(note(1));
  await removeMail(site.store, ['3@example.org']);
  await redact('2@example.org', note(2, { body: 'Day [redacted].\n' }));
  await expectSameAfterSync();
});

test('mail that left before it was logged is in no epoch', async () => {
  await site.add(notes(1, 2));
  await withdraw(note(1));
  expect(await cloned()).toEqual(['m Day 2.']);
});

test.each([
  ['removed', () => removeMail(site.store, ['2@example.org']), 'm purged'],
  ['redacted', () => redact('2@example.org', note(2, { body: 'Gone.\n' })), 'm Gone.'],
])('nothing of a %s mail can be fetched, or stays on the disk', async (_, purge, commit) => {
  await site.add(notes(1, 2, 3));
  await cloned();
  const oldTip = (await run('git', '-C', 'clone', 'rev-parse', 'master')).trim();
  const waiting = await readEpoch(
    site.store,
    await requireClonable(site.store, 'dev', { isPrivate: false }),
    0,
  );
  await purge();
  await expect(waiting.confirm()).rejects.toThrow('are being written');
  await run('git', 'init', '--bare', 'empty');
  for (const id of [oldTip, blobOf(note(2))])
    await expect(run('git', '-C', 'empty', 'fetch', epochUrl(), id)).rejects.toThrow(
      'no commit of this epoch',
    );
  expect(await cloned()).toEqual(['m Day 1.', commit, 'm Day 3.']);
  const objects = await run('git', '-C', ownEpoch(), 'cat-file', '--batch-all-objects', '--batch-check');
  expect(objects).toContain(blobOf(note(1)));
  expect(objects).not.toContain(blobOf(note(2)));
});

test('a removal, or the end of cloning, frees the disk without a request', async () => {
  await site.add(notes(1, 2));
  for (const change of [
    () => removeMail(site.store, ['2@example.org']),
    () => purgeEpochs(site.store, { isPrivate: true }),
    () => setList(site.store, 'dev', { clonable: false }),
  ]) {
    await manifest();
    await purgeEpochs(site.store);
    expect(existsSync(ownEpoch())).toBe(true);
    await change();
    expect(existsSync(ownEpoch())).toBe(false);
  }
});

test('the commits are the same when made step by step, anew, and from a backup', async () => {
  for (const step of [
    () => site.add(notes(3, 1, 2)),
    () => withdraw(note(1)),
    () => removeMail(site.store, ['2@example.org']),
    () => site.add(notes(4), 'dev', true),
    () => keepMail(site.store, extract, 'withdrawn', { messageIds: [], by: 'max' }),
  ])
    await step().then(() => manifest());
  const stepwise = await manifest();
  rmSync(ownEpoch(), { recursive: true });
  expect(await manifest()).toEqual(stepwise);

  const file = join(site.folder, 'backup');
  await backUp(site.store, file, extract);
  const [backup, restored] = [await openStore({ file }), await openServedArchive()];
  try {
    await restoreArchive(backup, restored.store, extract);
    expect(await manifest(restored)).toEqual(stepwise);
  } finally {
    await backup.close();
    await restored.close();
  }
});

test('--shallow-since goes by the dates of the mail, and a wrong date does not cut it short', async () => {
  const wrong = (day, year) => note(day, { date: `1 Jan ${year} 10:00:00 +0000` });
  await site.add([note(1), wrong(2, 2024), ...notes(3, 4, 10), wrong(11, 2001), ...notes(12, 13)]);
  expect(await cloned('--shallow-since=2020-03-11T00:00:00Z')).toEqual(['m Day 12.', 'm Day 13.']);
  expect((await cloned('--shallow-since=2020-03-09T00:00:00Z')).slice(-4)).toEqual(
    [10, 11, 12, 13].map((day) => `m Day ${day}.`),
  );
});

test('only a clonable list of a public archive is served, and only for reading', async () => {
  await site.add(notes(1));
  await site.add(notes(2), 'other');
  const paths = [
    'manifest.js.gz',
    'description',
    '_/text/config/raw',
    '_/clone',
    'git/0.git/info/refs?service=git-upload-pack',
  ];
  const { server } = await servePatchworkApi(site.store, { PATCHTRAIL_PRIVATE: 'true' });
  const headers = { authorization: `Bearer ${await site.token('max')}` };
  for (const path of paths) {
    expect((await site.call(`/dev/${path}`)).status).toBe(200);
    expect((await site.call(`/other/${path}`)).status).toBe(404);
    expect((await server.inject({ url: `/dev/${path}`, headers })).statusCode).toBe(404);
  }
  expect(gunzipSync((await server.inject({ url: '/manifest.js.gz', headers })).rawPayload).toString()).toBe(
    '{}',
  );
  expect((await server.inject({ url: '/dev/', headers })).body).not.toContain('_/clone');
  await server.close();
  await expect(run('git', 'ls-remote', epochUrl(1))).rejects.toThrow('dev has no epoch 1');
  expect((await site.call('/dev/git/0.git/info/refs?service=git-receive-pack')).status).toBe(403);
  expect((await site.call('/manifest.js.gz')).headers.get('last-modified')).toMatch(/ GMT$/);
});
