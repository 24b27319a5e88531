// A site's manifest and its git repositories can disagree, as when they come from different servers.
import { hash } from 'node:crypto';
import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { probeSource } from '../../src/sources/probe.ts';
import { PublicInboxSource } from '../../src/sources/public-inbox/public-inbox-source.ts';
import { WebClient } from '../../src/sources/web/client.ts';
import { serveRepositories } from '../support/git-host.ts';
import { mail } from '../support/mail.ts';
import { startServer } from '../support/pipermail-site.ts';
import { git, scratchFolders } from './scratch.ts';

const folderOf = scratchFolders();
const client = new WebClient({ maxTries: 1 });
const MINUTE = 60_000;
let origin, served, mirror, manifest, server, intercept, state, now, time;
beforeEach(async () => {
  [origin, served, mirror] = [folderOf(), folderOf(), folderOf()];
  [manifest, intercept, state, now, time] = [{}, null, undefined, Date.now(), 1_600_000_000];
  server = await startServer((request, response) => {
    if (intercept?.(request, response)) return;
    if (request.url === '/manifest.js.gz') response.end(gzipSync(JSON.stringify(manifest)));
    else if (request.url.includes('.git/')) serveRepositories(served, request, response);
    else response.writeHead(404).end();
  });
});
afterEach(() => server.close());

function write(name, epoch = 0) {
  const path = `dev/git/${epoch}.git`;
  git(origin, ['init', '--bare', '--initial-branch=master', path]);
  const gitDir = join(origin, path);
  const raw = mail({ id: `${name}@example.org` });
  const from = git(gitDir, ['for-each-ref']) && 'from refs/heads/master^0\n';
  const commit = `commit refs/heads/master\ncommitter A <a@example.org> ${++time} +0000\ndata 0\n${from}`;
  git(gitDir, ['fast-import'], `${commit}M 100644 inline m\ndata ${raw.length}\n${raw.toString()}\n`);
  // Sites keep refs of their own beside the branch.
  git(gitDir, ['update-ref', 'refs/meta/origins', 'master']);
}
function updateManifest(epoch = 0) {
  const refs = git(join(origin, `dev/git/${epoch}.git`), ['show-ref']);
  manifest[`/dev/git/${epoch}.git`] = { fingerprint: hash('sha1', refs), modified: time };
}
function updateGit() {
  rmSync(served, { recursive: true });
  cpSync(origin, served, { recursive: true });
}

async function sync({ isPlain = false } = {}) {
  server.requests.length = 0;
  const manifestUrl = isPlain ? null : new URL(`${server.origin}/manifest.js.gz`);
  const settings = { client, manifestUrl, folder: mirror, since: null, now: () => now };
  const url = `${server.origin}/dev/${isPlain ? 'git/0.git' : ''}`;
  const reader = await new PublicInboxSource(url, settings).open(undefined, state);
  const found = [];
  for await (const batch of reader.readAfter(0)) {
    found.push(...batch.mails.map(({ raw }) => /ID: <(\w+)/.exec(raw.toString())[1]), ...batch.skipped);
    state = batch.state ?? state;
  }
  return found;
}

describe('after a first sync', () => {
  beforeEach(async () => {
    write('a');
    updateManifest();
    updateGit();
    await sync();
  });

  test('mail that git gets after the manifest is read, and a long lag is reported', async () => {
    write('b');
    updateManifest();
    expect(await sync()).toEqual([]);
    now += 90 * MINUTE;
    expect(await sync()).toMatchObject([{ failed: true, skipped: expect.stringContaining('behind') }]);
    updateGit();
    expect(await sync()).toEqual(['b']);
    expect(await sync()).toEqual([]);
    expect(server.requests).toHaveLength(1);
  });

  test('mail and epochs that a stale manifest lacks are read', async () => {
    write('b');
    updateGit();
    now += 15 * MINUTE;
    expect(await sync()).toEqual(['b']);
    write('c');
    write('d', 1);
    updateGit();
    expect(await sync()).toEqual(['c', 'd']);
    write('e', 1);
    updateGit();
    now += 90 * MINUTE;
    expect(await sync()).toEqual(['e']);
  });

  test('an epoch that is all that a stale manifest lacks is read', async () => {
    write('b', 1);
    updateGit();
    now += 15 * MINUTE;
    expect(await sync()).toEqual(['b']);
    write('c', 1);
    updateGit();
    expect(await sync()).toEqual(['c']);
  });
});

test.each([true, false])('a fetch from a server that lags is made again (plain: %s)', async (isPlain) => {
  write('a');
  updateGit();
  write('b');
  updateManifest();
  // Only git itself names a protocol.
  intercept = (request, response) =>
    request.url.includes('/info/refs') &&
    !request.headers['git-protocol'] &&
    (serveRepositories(origin, request, response), true);
  expect(await sync({ isPlain })).toEqual(['a']);
  updateGit();
  expect(await sync({ isPlain })).toEqual(['b']);
});

describe('a URL of many lists says to name one', () => {
  const INDEX = '<pre>…</pre><hr><pre>This is an external index of several public inboxes,\nsee</pre>';
  test.each([
    ['an external index', '/every/', (path) => (path === '/every/' ? INDEX : null)],
    ['a thread in it', '/every/a@example.org/T/', (path) => (path.endsWith('/T/') ? INDEX : null)],
    ['/all/ with a manifest that fails', '/all/', (path) => (path.startsWith('/all/') ? 500 : null)],
    ['/all/ with an empty manifest', '/all', (path) => (path === '/all/manifest.js.gz' ? '{}' : null)],
    ['/all/ without a manifest', '/all/', () => null],
    ['the site', '/', () => null],
  ])('%s', async (_, path, answerAt: any) => {
    manifest = { '/dev/git/0.git': {}, '/users/git/0.git': {} };
    intercept = ({ url }, response) => {
      const answer = answerAt(url);
      return answer && (answer === 500 ? response.writeHead(500).end() : response.end(answer));
    };
    await expect(probeSource(client, server.origin + path)).rejects.toThrow(
      new RegExp(`name one list.*${server.origin}/dev/`),
    );
  });

  test('but a list may be called "all"', async () => {
    manifest = { '/all/git/0.git': {} };
    expect(await probeSource(client, `${server.origin}/all/`)).toMatchObject({
      url: `${server.origin}/all/`,
    });
  });

  test("as does an external index's folder", async () => {
    await expect(probeSource(client, folderOf({ 'ei.lock': '' }))).rejects.toThrow('name one list');
  });
});
