import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { removeMail } from '../../src/archive/admin/remove.ts';
import { addFollow } from '../../src/archive/follows/follows.ts';
import { syncNumbers } from '../../src/archive/follows/numbers.ts';
import { syncFollow } from '../../src/archive/follows/sync.ts';
import { importMail } from '../../src/archive/ingest/import.ts';
import { areHashesDue, hashSomeIds } from '../../src/archive/old-links/hashes.ts';
import { extract } from '../../src/archive/parse/extract.ts';
import { fileSource } from '../../src/sources/files/file-source.ts';
import { WebClient } from '../../src/sources/web/client.ts';
import { loadFollows, loadSource } from '../../src/store/ingest/sources.ts';
import { patchtrail } from '../support/cli.ts';
import { mail, mbox } from '../support/mail.ts';
import { datePage, pipermailMail, startPipermail } from '../support/pipermail-site.ts';
import { openServedArchive, useServedArchive } from '../support/served-archive.ts';

const archive = useServedArchive();
const client = new WebClient({ maxTries: 1 });
/** HyperKitty gave a@example.org this hash. */
const HASH = 'VLYVDRJVOOCRBJ6AOIFVZO3QDPZE6UTF';
const KITTY = '/archives/list/dev@example.org';
const MARCH = '/pipermail/dev/2020-March';
const A = mail({ id: 'a@example.org' });
const page = (name) => `/all/${name}@example.org/`;
const rowsOf = (table) => archive.store.read.selectFrom(table).selectAll().execute();

async function target(path) {
  const answer = await archive.call(path);
  return answer.status === 302
    ? decodeURIComponent(answer.headers.get('location').replace(archive.url, ''))
    : answer.status;
}

describe('a followed pipermail archive', () => {
  let site;
  const sync = async () => {
    site.requests.length = 0;
    await syncFollow(archive.store, extract, (await loadFollows(archive.store.read))[0], { client });
  };
  const pagesAsked = () => site.requests.filter((each) => each.endsWith('date.html'));
  beforeEach(async () => {
    site = await startPipermail();
    for (const name of 'abc') site.append('2020-March', pipermailMail(name, { subject: 'same' }));
    site.files.set('2020-March/date.html', datePage([12, 'same'], [10, 'same'], [11, 'same']));
    await addFollow(archive.store, { kind: 'pipermail', url: site.url, manifestUrl: null }, { list: 'ours' });
  });
  afterEach(() => site.close());

  test('has its links answered after the follow and the site are gone', async () => {
    await sync();
    await archive.store.write((db) => db.deleteFrom('sources').execute());
    for (const [path, expected] of [
      [`${MARCH}/000011.html`, page('b')],
      ['/archives/Dev/2020-March/000012.html?x=1', page('c')],
      [`${MARCH}/000013.html`, 404],
      ['/pipermail/dev/2020-April/000011.html', 404],
      ['/pipermail/other/2020-March/000011.html', 404],
      [`${MARCH}/thread.html`, '/ours/?q=d:2020-03-01..2020-03-31'],
      [`${MARCH}/`, '/ours/?q=d:2020-03-01..2020-03-31'],
      ['/pipermail/dev/', '/ours/'],
      ['/pipermail/dev', '/ours/'],
      ['/pipermail/other/', 404],
    ])
      expect([path, await target(path)]).toEqual([path, expected]);
    const pasted = `<http://old.example.org${MARCH}/000010.html>`;
    expect(await target(`/ours/?q=${encodeURIComponent(pasted)}`)).toBe('/ours/a@example.org/');
    expect(await archive.find('d:2020-03-01..2020-03-31')).toHaveLength(3);
  });

  test('is asked for a page only when its volume has changed', async () => {
    await sync();
    await sync();
    expect(pagesAsked()).toEqual([]);
    site.append('2020-March', pipermailMail('d'));
    site.files.set('2020-March/date.html', datePage([10, 'same'], [11, 'same'], [12, 'same'], [13, 'd']));
    await sync();
    expect(await target(`${MARCH}/000013.html`)).toBe(page('d'));
  });

  test('gives its numbers later without its volumes, and none to removed mail', async () => {
    site.intercept = (path, answer) => path.endsWith('date.html') && answer.writeHead(500).end();
    await sync();
    expect(await rowsOf('pipermail_volumes')).toMatchObject([{ error: expect.stringContaining('500') }]);
    await sync();
    expect(pagesAsked()).toEqual([]);
    await removeMail(archive.store, ['a@example.org']);
    [site.intercept, site.requests.length] = [null, 0];
    const follow = await loadSource(archive.store.read, { list: 'ours', url: site.url });
    await syncNumbers(archive.store, follow, {
      web: client,
      signal: new AbortController().signal,
      now: Date.now() + 3_600_000,
    });
    expect(site.requests).toEqual(['200 2020-March/date.html']);
    expect([await target(`${MARCH}/000010.html`), await target(`${MARCH}/000011.html`)]).toEqual([
      404,
      page('b'),
    ]);
    await removeMail(archive.store, ['b@example.org']);
    expect(await rowsOf('pipermail_numbers')).toMatchObject([{ message_id: 'c@example.org' }]);
  });
});

describe('a folder', () => {
  const run = (...args) =>
    patchtrail(['old-links', ...args], { env: { PATCHTRAIL_DATA: archive.folder, ...archive.settings } });
  function folderWith(parent, name) {
    const folder = join(archive.folder, parent, 'dev');
    mkdirSync(join(folder, '2020-March'), { recursive: true });
    writeFileSync(join(folder, '2020-March.txt'), pipermailMail(name));
    writeFileSync(join(folder, '2020-March/date.html'), datePage([1, name]));
    return folder;
  }

  test('gives numbers to mail from any source, and two hosts are told apart', async () => {
    await archive.add([A, mail({ id: 'b@example.org' })]);
    const first = folderWith('one', 'a');
    writeFileSync(join(first, '2020-April.txt'), mbox([A]));
    expect(await run('import', '--list', 'dev', first)).toMatchObject({
      stdout: 'Matched 1 of the 1 numbers under /pipermail/dev/.\n',
      stderr: expect.stringMatching(/2020-April was left out: there is no .*date.html/),
    });
    expect(await target(`${MARCH}/000001.html`)).toBe(page('a'));
    await run(
      'import',
      '--list',
      'two',
      '--url',
      'https://two.example.org/pipermail/dev/',
      folderWith('two', 'b'),
    );
    expect(await target(`${MARCH}/000001.html`)).toBe(404);
    expect(await archive.find(`two.example.org${MARCH}/000001.html`)).toEqual(['b@example.org']);
    expect((await run('list')).stdout).toMatch(/two\.example\.org +dev +2020-March +1 +1/);
  });
});

describe("HyperKitty's links", () => {
  test('lead to a mail before and after its hash is stored', async () => {
    await archive.add([A]);
    expect(await target(`${KITTY}/message/${HASH}/`)).toBe(page('a'));
    await archive.add(Array.from({ length: 260 }, (_, at) => mail({ id: `${at}@example.org` })));
    const later = Date.now() + 60_000;
    expect([await areHashesDue(archive.store.read), await areHashesDue(archive.store.read, later)]).toEqual([
      false,
      true,
    ]);
    await hashSomeIds(archive.store);
    expect(await areHashesDue(archive.store.read, later)).toBe(false);
    for (const [path, expected] of [
      [`/hyperkitty/list/dev%40example.org/message/${HASH}`, page('a')],
      [`/list/dev@example.org/thread/${HASH}/?sort=date`, `${page('a')}T/`],
      [`${KITTY}/message/${HASH.slice(0, -1)}A/`, 404],
      [`${KITTY}/`, '/dev/'],
      ['/list/dev@example.org/', '/dev/'],
      [`${KITTY}/2020/3/`, '/dev/?q=d:2020-03'],
      [`${KITTY}/2020/33/`, 404],
    ])
      expect([path, await target(path)]).toEqual([path, expected]);
    const pasted = `https://example.org${KITTY}/thread/${'A'.repeat(32)}/#${HASH}`;
    expect(await archive.find(pasted)).toEqual(['a@example.org']);
  });

  test('give 404 while a mail is withdrawn, and nothing is left once it is removed', async () => {
    await archive.add([A]);
    const withdrawn = { prefix: 'inbox', mails: [{ raw: A, size: A.length, origin: 'inbox' }] };
    await importMail(archive.store, extract, fileSource([{ notice: { withdrawn } }]), {
      list: 'dev',
      isNews: false,
    });
    await hashSomeIds(archive.store);
    expect(await target(`${KITTY}/message/${HASH}/`)).toBe(404);
    await archive.add([A]);
    expect(await target(`${KITTY}/message/${HASH}/`)).toBe(page('a'));
    await removeMail(archive.store, ['a@example.org']);
    expect([await target(`${KITTY}/message/${HASH}/`), await rowsOf('id_hashes')]).toEqual([404, []]);
  });

  test('do not hide a list named "list"', async () => {
    await archive.add([A], 'list');
    expect(await target('/list/a@example.org/')).toBe(200);
  });
});

test('a private archive asks for its token', async () => {
  const closed = await openServedArchive({ PATCHTRAIL_PRIVATE: 'true' });
  try {
    await closed.add([A]);
    const token = await closed.token('ada');
    for (const path of [`${KITTY}/message/${HASH}/`, '/pipermail/dev/'])
      expect([(await closed.call(path)).status, (await closed.call(path, { token })).status]).toEqual([
        401, 302,
      ]);
  } finally {
    await closed.close();
  }
});
