import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { addFollow, listFollows, removeFollow } from '../../src/archive/follows/follows.ts';
import { indexByJobs } from '../../src/archive/ingest/indexer.ts';
import { listDueFollows, withFollowLease } from '../../src/archive/follows/schedule.ts';
import { syncFollow } from '../../src/archive/follows/sync.ts';
import { extract } from '../../src/archive/parse/extract.ts';
import { importMail } from '../../src/archive/ingest/import.ts';
import { fileSource } from '../../src/sources/files/file-source.ts';
import { Inputs } from '../../src/sources/files/inputs.ts';
import { probeSource } from '../../src/sources/probe.ts';
import { WebClient } from '../../src/sources/web/client.ts';
import { loadFollows } from '../../src/store/ingest/sources.ts';
import { useArchive } from '../support/archive.ts';
import { environment, MAIN, patchtrail, startDaemon } from '../support/cli.ts';
import { serveRepositories } from '../support/git-host.ts';
import { mail, patchBody } from '../support/mail.ts';
import { pipermailMail, startPipermail, startServer } from '../support/pipermail-site.ts';
import { eventually, startProcess } from '../support/processes.ts';
import { startPublicInboxSite } from '../support/public-inbox-site.ts';
import { scratchFolders } from './scratch.ts';

const archive = useArchive();
const folderOf = scratchFolders();
const client = new WebClient({ maxTries: 1 });
const NAMES = 'live real v1 asked down swapped since spam cross imported killed holed daemon'.split(' ');
let site;
beforeAll(async () => void (site = await startPublicInboxSite(folderOf(), NAMES)));
afterEach(() => void (site.outage = null));
afterAll(() => site.stop());

const note = (name, fields = {}) => mail({ id: `${name}@example.org`, body: `About ${name}.\n`, ...fields });
const [A, B, C, D] = ['a', 'b', 'c', 'd'].map((name) => note(name));
const namesOf = (ids) =>
  ids
    .map((id) => id.split('@')[0])
    .sort()
    .join(' ');
const stored = async (query = '') => namesOf(await archive.find(query));
const announced = async () =>
  namesOf(
    (await archive.events()).flatMap(({ type, data }) => (type === 'message.received' ? data.messageId : [])),
  );
const follow = async (url, options = {}) =>
  addFollow(archive.store, await probeSource(client, url), { list: 'dev', ...options });
const firstFollow = async () => (await loadFollows(archive.store.read))[0];
const sync = async (options = {}) =>
  syncFollow(archive.store, extract, await firstFollow(), { client, ...options });
const importInbox = async (name, list = 'dev') => {
  const source = fileSource((await Inputs.find([site.path(name)])).withWithdrawals());
  return importMail(archive.store, extract, source, { list, isNews: false });
};

test('an inbox is followed through new mail, a new epoch, a withdrawal and a lost mirror', async () => {
  site.write('live', [A, B]);
  await follow(`${site.url}/live`);
  expect(await sync()).toMatchObject({ new: 2 });
  expect(await announced()).toBe('');
  expect((await listFollows(archive.store.read))[0].mirrorBytes).toBeGreaterThan(0);
  expect(site.requests.filter(({ agent }) => !agent.includes('patchtrail/'))).toEqual([]);

  site.requests.length = 0;
  expect(await sync()).toMatchObject({ read: 0 });
  expect(site.requests).toMatchObject([{ path: '/live/manifest.js.gz' }]);

  site.write('live', [C]);
  site.write('live', [['d', A], D], { epoch: 1 });
  await site.announce('live', 1);
  expect(await sync()).toMatchObject({ new: 2, withdrawn: 1 });
  expect([await stored(), await announced()]).toEqual(['b c d', 'c d']);

  // The first epoch is read again after this purge, and the mail that the second one withdrew stays away.
  rmSync(join(archive.store.dataFolder, 'inboxes'), { recursive: true });
  site.write('live', [A, C], { anew: true });
  expect(await sync()).toMatchObject({ new: 0, withdrawn: 1 });
  expect([await stored(), await announced()]).toEqual(['c d', 'c d']);

  site.write('live', [A], { epoch: 1 });
  await sync();
  expect(await stored()).toBe('a c d');

  await removeFollow(archive.store, await firstFollow());
  expect(await stored()).toBe('a c d');
});

test("what public-inbox's own programs purge is withdrawn, even if it was imported first", async () => {
  site.write('real', [A, B]);
  await importInbox('real');
  await follow(`${site.url}/real/`);
  expect(await sync()).toMatchObject({ duplicate: 2 });
  site.index('real');
  site.tool('real', 'purge', [site.path('real')], A);
  expect(await sync()).toMatchObject({ withdrawn: 1, setAside: 0 });
  expect(await stored()).toBe('b');
});

test('an inbox of format v1 gives its mail and its withdrawals', async () => {
  const [a, b] = ['a', 'b'].map((name) => note(name, { headers: { To: 'v1@example.org' } }));
  for (const raw of [a, b]) site.tool('v1', 'mda', ['--no-precheck'], raw);
  await follow(`${site.url}/v1/`);
  await sync();
  expect(await stored()).toBe('a b');
  site.tool('v1', 'learn', ['rm'], a);
  await sync();
  expect(await stored()).toBe('b');
});

test('a URL is understood as people paste it, or refused with the cause', async () => {
  site.write('asked', [A]);
  for (const path of ['asked', 'asked/0', 'asked/git/0.git', 'asked/new.html', 'asked/a@example.org/T/#u'])
    expect(await probeSource(client, `${site.url}/${path}`)).toMatchObject({ url: `${site.url}/asked/` });
  await expect(probeSource(client, `${site.url}/nothing/`)).rejects.toThrow(
    /status 404.*lists no inbox.*\/asked/,
  );
  expect(await probeSource(client, `${site.url.replace('//', '/')}/asked`)).toMatchObject({
    url: `${site.url}/asked/`,
  });
  await expect(probeSource(client, site.url.replace('http', 'https'))).rejects.toThrow('does not speak TLS');
  await expect(probeSource(client, 'ftp://example.org/')).rejects.toThrow('expected a valid https://');
  await expect(probeSource(client, folderOf({ file: '' }))).rejects.toThrow('got no git epoch');
  site.outage = (answer) => answer.end('<h1>Welcome</h1>');
  await expect(probeSource(client, `${site.url}/asked/`)).rejects.toThrow('got "<h1>Welcome</h1>"');
});

describe.each(['git', 'static'])('on a %s server without a manifest', (kind) => {
  let host;
  beforeAll(async () => {
    host = await startServer((request, response) => {
      const [path] = request.url.split('?');
      if (!/\.git\/./.test(path) || path.endsWith('.gz')) response.writeHead(404).end();
      else if (kind === 'git') serveRepositories(site.path(''), request, response);
      else if (existsSync(site.path(path))) response.end(readFileSync(site.path(path)));
      else response.writeHead(404).end();
    });
  });
  afterAll(() => host.close());
  function publish(name, commits) {
    site.write(name, commits);
    execFileSync('git', ['--git-dir', site.path(`${name}/git/0.git`), 'update-server-info']);
    return `${host.origin}/${name}/git/0.git`;
  }

  test('an epoch is followed, and an idle sync makes one request', async () => {
    const url = publish(`${kind}-mail`, [A, B]);
    expect(await follow(`${url}/`)).toMatchObject({ kind: 'public-inbox', url });
    await sync();
    host.requests.length = 0;
    await sync();
    expect(host.requests).toHaveLength(1);
    publish(`${kind}-mail`, [C, ['d', A]]);
    await sync();
    expect([await stored(), await announced()]).toEqual(['b c', 'c']);
    await removeFollow(archive.store, await firstFollow());
    expect(readdirSync(join(archive.store.dataFolder, 'inboxes'))).toEqual([]);
  });

  test('a repository of code is refused', async () => {
    const added = follow(publish(`${kind}-code`, [['README', 'Code.\n']]));
    await expect(kind === 'git' ? added : added.then(() => sync())).rejects.toThrow('without mail');
  });
});

test('an outage loses nothing, is shown, and makes the polls rarer', async () => {
  site.write('down', [A]);
  await follow(`${site.url}/down/`);
  await sync();
  site.write('down', [B]);
  site.outage = (answer) => answer.end(gzipSync('{}'));
  await expect(sync()).rejects.toThrow('got an inbox without any');
  site.outage = (answer) => answer.writeHead(503).end();
  await expect(sync()).rejects.toThrow('status 503');
  expect(await listFollows(archive.store.read)).toMatchObject([{ error: expect.stringContaining('503') }]);
  await archive.store.write((db) =>
    db
      .updateTable('sources')
      .set({ tried_at: Date.now() - 90_000 })
      .execute(),
  );
  expect(await listDueFollows(archive.store.read, 60_000)).toEqual([]);
  expect(await listDueFollows(archive.store.read, 40_000)).toHaveLength(1);

  site.outage = null;
  await sync();
  expect([await stored(), await announced()]).toEqual(['a b', 'b']);
  expect(await listFollows(archive.store.read)).toMatchObject([{ error: null }]);

  site.outage = (answer) => answer.writeHead(429, { 'retry-after': '600' }).end();
  site.requests.length = 0;
  for (const _ of [1, 2]) await expect(sync()).rejects.toThrow('to wait until');
  expect(site.requests).toHaveLength(1);
  expect(await listDueFollows(archive.store.read, 0)).toEqual([]);
});

test('another inbox in the place of the followed one withdraws nothing', async () => {
  site.write('swapped', [A, B]);
  await follow(site.path('swapped'));
  await sync();
  site.write('swapped', [C, D], { anew: true });
  await expect(sync()).rejects.toThrow('got a history with none of them');
  expect(await stored()).toBe('a b');
  for (const _ of [1, 2]) await importInbox('swapped');
  expect(await stored()).toBe('a b c d');
  expect(existsSync(join(archive.store.dataFolder, 'inboxes'))).toBe(false);
});

test('--since leaves out older epochs and mail, but not a new mail with an old date', async () => {
  site.write('since', [A]);
  site.write('since', [B, note('recent', { date: '2 Mar 2024 10:00:00 +0000' })], {
    epoch: 1,
    time: 1_710_000_000,
  });
  await follow(`${site.url}/since/`, { since: Date.UTC(2024, 0) });
  await sync();
  expect(await stored()).toBe('recent');
  expect(site.requests.filter(({ path }) => path.startsWith('/since/git/0'))).toEqual([]);
  site.write('since', [C], { epoch: 1 });
  await sync();
  expect(await stored()).toBe('c recent');
});

test('withdrawn spam does not take the mail whose Message-ID it used', async () => {
  const real = (name) => note(name, { subject: '[PATCH] port: count', body: patchBody() });
  const spam = (name) => note(name, { subject: 'Cheap watches' });
  const resent = note('c', { headers: { Received: 'from elsewhere' } });
  site.write('spam', [spam('a'), real('a'), real('b'), spam('b'), resent, C]);
  await importInbox('spam');
  expect(await stored('is:patch')).toBe('b');
  site.write(
    'spam',
    [spam('a'), spam('b'), resent].map((raw) => ['d', raw]),
  );
  expect(await importInbox('spam')).toMatchObject({ withdrawn: 3 });
  expect([await stored(), await stored('is:patch'), await stored('watches')]).toEqual(['a b c', 'a b', '']);
  expect((await archive.records()).map(({ conflicts }) => conflicts)).toEqual([0, 0, 0]);
});

test('a withdrawal takes the copies that came to its list by other ways, and leaves other lists alone', async () => {
  const byImap = (name) => note(name, { headers: { Received: 'from a mail server' } });
  await archive.add([byImap('a'), byImap('b'), byImap('d')]);
  await archive.add([byImap('b'), C], 'other');
  site.write('cross', [A, B, C]);
  await importInbox('cross');
  site.write('cross', [D, ...[A, B, C, D].map((raw) => ['d', raw])]);
  await importInbox('cross');
  expect([await stored(), await stored('list:dev'), await stored('list:other')]).toEqual(['b c', '', 'b c']);
});

test('an import reads the epochs in the order of their numbers, and notices an edit', async () => {
  site.write('imported', [A, B], { epoch: 2 });
  site.write('imported', [['d', A]], { epoch: 10 });
  expect(await importInbox('imported')).toMatchObject({ read: 1, skippedFiles: 0 });
  site.write('imported', [A, B, C], { epoch: 2, anew: true });
  await importInbox('imported');
  site.write('imported', [A, B, note('c', { body: 'Redacted.\n' })], { epoch: 2, anew: true });
  await importInbox('imported');
  expect([await stored(), await stored('about'), await stored('redacted')]).toEqual(['b c', 'b', 'c']);
});

test('a first sync that was stopped goes on where it was, without events, and in one process at a time', async () => {
  site.write(
    'killed',
    Array.from({ length: 405 }, (_, at) => note(`n${at}`)),
  );
  await follow(site.path('killed'));
  expect(await withFollowLease(archive.store, await firstFollow(), async () => [await sync()])).toEqual([
    undefined,
  ]);
  const stopping = new AbortController();
  // The first batch of mail has 400.
  const indexer = indexByJobs(() => stopping.abort());
  await expect(sync({ signal: stopping.signal, indexer })).rejects.toThrow('abort');
  expect(await sync()).toMatchObject({ read: 5 });
  expect(await archive.find('')).toHaveLength(405);
  expect(await announced()).toBe('');
});

test('a skipped input counts once, although its batch is written again', async () => {
  site.write('holed', [A, B, C]);
  const blob = execFileSync('git', ['hash-object', '--stdin'], { input: B }).toString().trim();
  rmSync(join(site.path('holed'), 'git/0.git/objects', blob.slice(0, 2), blob.slice(2)));
  await follow(site.path('holed'));
  const unwritable: any = async (mails, form) =>
    (await extract(mails, form)).map((each) => ({ ...each, text: null }));
  const counts = await syncFollow(archive.store, unwritable, await firstFollow(), { client });
  expect(counts).toMatchObject({ setAside: 2, skippedFiles: 1 });
  expect(await listFollows(archive.store.read)).toMatchObject([{ skipped: 1 }]);
});

test('any address of a pipermail archive leads to its index', async () => {
  const pipermail = await startPipermail();
  pipermail.append('2020-March', pipermailMail('a'));
  const paths =
    '2020-March 2020-March.txt.gz Week-of-Mon-20200302/000012.html 2020/date.html /mailman/listinfo/dev';
  const found = paths.split(' ').map((path) => probeSource(client, new URL(path, pipermail.url).href));
  const urls = (await Promise.all(found).finally(pipermail.close)).map(({ url }) => url);
  expect([...new Set(urls)]).toEqual([pipermail.url]);
});

test('an old pipermail month that fails is reported, holds up no event, and causes none when it comes', async () => {
  const pipermail = await startPipermail();
  try {
    pipermail.append('2020-March', pipermailMail('old'));
    pipermail.append('2020-April', pipermailMail('recent'));
    pipermail.intercept = (path, answer) => path.startsWith('2020-March') && answer.writeHead(403).end();
    expect(await follow(`${pipermail.url}2020-April/thread.html`)).toMatchObject({
      kind: 'pipermail',
      url: pipermail.url,
    });
    await sync();
    expect(await listFollows(archive.store.read)).toMatchObject([{ error: expect.stringContaining('403') }]);
    pipermail.intercept = null;
    pipermail.append('2020-April', pipermailMail('new', { date: new Date().toUTCString() }));
    await sync();
    expect([await stored(), await announced()]).toEqual(['new old recent', 'new']);
    expect(await listFollows(archive.store.read)).toMatchObject([{ error: null, mirrorBytes: null }]);
  } finally {
    await pipermail.close();
  }
});

test('Ctrl-C ends the git that a sync has started', async () => {
  let hasGitLeft = false;
  const host = await startServer((request, response) => {
    if (!request.headers['git-protocol']) return response.end(`${'a'.repeat(40)}\trefs/heads/master\n`);
    request.socket.on('close', () => (hasGitLeft = true));
    return command.child.kill('SIGINT');
  });
  await addFollow(
    archive.store,
    { kind: 'public-inbox', url: `${host.origin}/0`, manifestUrl: null },
    { list: 'dev' },
  );
  const command = startProcess(process.execPath, [MAIN, 'follow', 'sync'], {
    env: environment(archive.settings),
  });
  await eventually(() => expect(hasGitLeft).toBe(true)).finally(host.close);
  await command.ended;
});

test('the daemon polls, and a command syncs beside it and names the source that fails', async () => {
  site.write('daemon', [A]);
  const env = { PATCHTRAIL_DATA: archive.folder, ...archive.settings, PATCHTRAIL_FOLLOW_SECONDS: '1' };
  const gone = { kind: 'public-inbox', url: site.path('gone'), manifestUrl: null } as const;
  await addFollow(archive.store, gone, { list: 'gone' });
  const [daemon, added, linked] = await Promise.all([
    startDaemon(env),
    patchtrail(['follow', 'add', '--list', 'dev', `${site.url}/daemon`], { env }),
    patchtrail(['repo', 'add', '--list', 'gone', site.path('daemon/git/0.git')], { env }),
  ]);
  try {
    expect(added).toMatchObject({ status: 0 });
    // A list that is followed is no mistyped one, although it has no mail yet.
    expect(linked).toMatchObject({ status: 0, stderr: '' });
    const synced = await patchtrail(['follow', 'sync'], { env });
    expect(synced).toMatchObject({
      status: 1,
      stderr: expect.stringContaining(`cannot sync gone from ${gone.url}`),
    });
    expect(await stored()).toBe('a');
    site.write('daemon', [B]);
    await eventually(async () => expect(await announced()).toBe('b'));
    const metrics = await (await daemon.get('/metrics')).text();
    expect(metrics).toContain('patchtrail_follow_failing{follow="1",list="gone"} 1');
    expect(metrics).toMatch(/patchtrail_follow_lag_seconds\{follow="2",list="dev"\} \d/);
  } finally {
    await daemon.stop();
  }
});
