import { gzipSync } from 'node:zlib';
import { addFollow } from '../../src/archive/follows/follows.ts';
import { syncFollow } from '../../src/archive/follows/sync.ts';
import { extract } from '../../src/archive/parse/extract.ts';
import { readDiff } from '../../src/archive/read/downloads.ts';
import { requireMail } from '../../src/archive/read/mail.ts';
import { hyperKittyHash } from '../../src/mail/hyperkitty.ts';
import { HyperKittySource } from '../../src/sources/hyperkitty/hyperkitty-source.ts';
import { probeSource } from '../../src/sources/probe.ts';
import { RetryLater, WebClient } from '../../src/sources/web/client.ts';
import { loadFollows } from '../../src/store/ingest/sources.ts';
import { useArchive } from '../support/archive.ts';
import { startHyperKitty } from '../support/hyperkitty.ts';
import { diff, mail, mbox, patchBody } from '../support/mail.ts';
import { startServer } from '../support/pipermail-site.ts';
import { scratchFolders } from './scratch.ts';

const [HOUR, DAY] = [3_600_000, 86_400_000];
const client = new WebClient({ maxTries: 1 });
const dated = (name, time, fields = {}) =>
  mail({ id: `${name}@example.org`, date: new Date(time).toUTCString(), ...fields });

/** Returns a function that syncs at a given time, and keeps the cursor. */
function follower(url, since = null) {
  let state;
  return async (now) => {
    const reader = await new HyperKittySource(url, { web: client, since, now: () => now }).open(
      undefined,
      state,
    );
    const result: any = { names: [], skipped: [] };
    try {
      for await (const batch of reader.readAfter(0)) {
        result.names.push(...batch.mails.map(({ raw }) => /^Message-ID: <(.*)@/m.exec(raw.toString())[1]));
        result.skipped.push(...batch.skipped);
        state = batch.state;
      }
    } catch (error) {
      result.error = error;
    }
    return result;
  };
}

describe('a real HyperKitty', () => {
  const archive = useArchive();
  const folderOf = scratchFolders();
  const now = Date.now();
  const change = diff('board.dts', 'uart@1000 { /* ada@example.org */', `uart@2000 {${' é'.repeat(60)}`);
  let site;
  beforeAll(async () => {
    site = await startHyperKitty(folderOf());
    const headers = { 'Content-Type': 'text/plain; charset=utf-8' };
    await site.add([
      dated('patch', now - 100 * DAY, { subject: '[PATCH] move the port', headers, body: patchBody(change) }),
      dated('recent', now - HOUR),
      dated('ahead', now + 900 * DAY),
    ]);
  }, 120_000);
  afterAll(() => site?.stop());

  test('is found from any of its addresses, and has the hashes that we work out', async () => {
    const hash = hyperKittyHash('patch@example.org');
    expect((await fetch(`${site.url}message/${hash}/`)).status).toBe(200);
    for (const path of [
      '',
      'latest',
      '2020/3/',
      `thread/${hash}/#x`,
      `message/${hash}/`,
      'export/a.mbox.gz?start=2020-03-01',
    ])
      expect(await probeSource(client, site.url.replace('@', '%40') + path)).toMatchObject({
        kind: 'hyperkitty',
        url: site.url,
      });
    await expect(probeSource(client, site.url.replace('dev@', 'none@'))).rejects.toThrow(/HyperKitty.*404/);
  });

  test('is followed with its patches as they were sent, and late mail makes no second copy', async () => {
    await addFollow(archive.store, await probeSource(client, site.url), { list: 'dev' });
    const sync = async () =>
      syncFollow(archive.store, extract, (await loadFollows(archive.store.read))[0], { client });
    expect(await sync()).toMatchObject({ read: 3, new: 3 });
    expect(await sync()).toMatchObject({ read: 0 });
    const row = await requireMail(archive.store.read, 'patch@example.org');
    expect(String(await readDiff(archive.store.read, row))).toBe(change);
    expect(await archive.find('signed-off-by:ada@example.org')).toEqual(['patch@example.org']);

    await site.add([dated('new', now), dated('late', now - 100 * DAY)]);
    expect(await sync()).toMatchObject({ read: 1, new: 1 });
    await archive.store.write((db) => db.updateTable('sources').set({ state: null }).execute());
    expect(await sync()).toMatchObject({ read: 5, new: 1 });
    expect(await archive.store.read.selectFrom('raw_mails').select('id').execute()).toHaveLength(5);
  }, 60_000);
});

describe('over time', () => {
  const NOW = Date.UTC(2020, 5, 15);
  let site, mails, intercept, url;
  const add = (name, time) => mails.push({ time, raw: dated(name, time) });
  beforeEach(async () => {
    [mails, intercept] = [[], null];
    site = await startServer((request, response) => {
      const [start, end] = [...new URL(request.url, site.origin).searchParams.values()];
      if (!start) return response.end('<a href="/list/dev@example.org/2020/1/">January</a>');
      if (intercept?.(start, response)) return;
      const within = mails.filter(({ time }) => time >= Date.parse(start) && time < Date.parse(end));
      response.end(gzipSync(mbox(within.map(({ raw }) => raw))));
    });
    url = `${site.origin}/list/dev@example.org/`;
    add('january', Date.UTC(2020, 0, 9));
    add('june', NOW - HOUR);
  });
  afterEach(() => site.close());

  test('an idle sync makes one request, and late mail is noticed', async () => {
    const sync = follower(url);
    expect(await sync(NOW)).toEqual({ names: ['january', 'june'], skipped: [] });
    add('may', Date.UTC(2020, 4, 2));
    add('ancient', 0);
    site.requests.length = 0;
    expect((await sync(NOW + HOUR)).names).toEqual([]);
    expect(site.requests).toHaveLength(1);
    expect((await sync(NOW + 7 * HOUR)).names).toEqual(['may']);
    add('august', Date.UTC(2020, 7, 2));
    expect((await sync(NOW + 200 * DAY)).names).toEqual(['january', 'ancient', 'august']);
  });

  test('older months than wanted are not asked for', async () => {
    add('before', Date.UTC(2020, 4, 9, 12));
    expect((await follower(url, Date.UTC(2020, 4, 10))(NOW)).names).toEqual(['june']);
    expect(site.requests).toHaveLength(4);
  });

  test.each([
    ['cut short', (response) => response.end(gzipSync(mbox([dated('cut', 0)])).subarray(0, -20))],
    ['an mbox', (response) => response.end('<html>Sign in')],
  ])(
    'a month that fails with "%s" holds up no other, and is tried again ever more rarely',
    async (reason, answer) => {
      intercept = (start, response) => start < '2020-02' && answer(response);
      const sync = follower(url);
      const skipped = [{ failed: true, skipped: expect.stringContaining(reason) }];
      expect(await sync(NOW)).toMatchObject({ names: ['june'], skipped });
      await sync(NOW + 1);
      intercept = null;
      expect(await sync(NOW + 2)).toMatchObject({ names: [], skipped });
      expect(await sync(NOW + 2 * HOUR)).toEqual({ names: ['january'], skipped: [] });
    },
  );

  test('a refusal or a request to wait ends the sync at once', async () => {
    intercept = (_, response) => response.writeHead(403).end();
    expect((await follower(url)(NOW)).error.message).toMatch(/exports turned off/);
    intercept = (_, response) => response.writeHead(429, { 'retry-after': '600' }).end();
    expect((await follower(url)(NOW)).error).toBeInstanceOf(RetryLater);
    expect(site.requests).toHaveLength(4);
  });
});
