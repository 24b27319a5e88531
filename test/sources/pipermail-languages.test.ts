import { join } from 'node:path';
import { Inputs } from '../../src/sources/files/inputs.ts';
import { PipermailSource } from '../../src/sources/pipermail/pipermail-source.ts';
import { parse } from '../patch/parse.ts';
import { useArchive } from '../support/archive.ts';
import { diff } from '../support/mail.ts';
import { pipermailMail, scrubbedNote, startPipermail } from '../support/pipermail-site.ts';
import { scratchFolders } from './scratch.ts';

const archive = useArchive();
const folderOf = scratchFolders();
const DAY = 24 * 3_600_000;
const PATH = 'attachments/20200302/0123abcd/attachment.bin';
let site, state, now;
beforeEach(async () => {
  site = await startPipermail();
  [state, now] = [undefined, Date.UTC(2021, 0)];
});
afterEach(() => site.close());

async function sync() {
  site.requests.length = 0;
  const reader = await new PipermailSource(site.url, { settleMs: 0, now: () => now }).open(undefined, state);
  const raws = [];
  for await (const batch of reader.readAfter(0)) {
    raws.push(...batch.mails.map(({ raw }) => raw));
    state = batch.state;
  }
  return raws;
}

const indexIn = (charset, ...volumes) =>
  `<HTML><HEAD><META http-equiv="Content-Type" content="text/html; charset=${charset}"></HEAD>
${volumes.map((name) => `<A href="${name}.txt">[ Text 2 MB ]</a>`).join('')}`;
function serveIndex(html) {
  site.intercept = (path, response, { headers }) =>
    path === '' &&
    (headers['if-none-match']
      ? response.writeHead(304).end()
      : response.writeHead(200, { etag: '"1"', 'content-type': 'text/html; charset=utf-8' }).end(html));
}

/** `name` and `at` have one character for each byte. */
function entry(id, name, at = ' en ', rest = `---\n${diff()}`) {
  const body = `Why.\n\nSigned-off-by: ${name} <ada at example.org>\n${rest}`;
  const text = pipermailMail(id, { subject: `[PATCH] ${name}`, body }).replace('(Ada)', `(${name})`);
  return Buffer.from(text.replaceAll(' at ', at), 'latin1');
}

describe.each([
  ['iso-8859-1', 'Mu\xf1oz', ' en ', 'Muñoz'],
  ['iso-8859-2', '\xa3ukasz', ' w ', 'Łukasz'],
  ['euc-jp', '\xbb\xb3\xc5\xc4', ' \xa1\xf7 ', '山田'],
  ['gb2312', '\xcd\xf5', '\xd4\xda', '王'],
])('an archive in %s', (charset, written, at, name) => {
  const person = { name, email: 'ada@example.org' };
  const expected = { from: person, trailers: [person], patch: { title: name }, warnings: [] };

  test('is read in the charset of its index, also while that is unchanged', async () => {
    serveIndex(indexIn(charset, '2020-March'));
    site.files.set('2020-March.txt', entry('a', written, at));
    expect(await parse((await sync())[0])).toMatchObject(expected);
    site.files.set('2020-March.txt', Buffer.concat([entry('a', written, at), entry('b', written, at)]));
    expect(await Promise.all((await sync()).map(parse))).toMatchObject([expected]);
    expect(site.requests[0]).toBe('304');
  });

  test('is imported in the charset of the index beside its volumes', async () => {
    const folder = folderOf({ 'index.html': indexIn(charset), '2020-March.txt': entry('a', written, at) });
    const records = [];
    for await (const { raw } of (await Inputs.find([join(folder, '2020-March.txt')])) as any)
      records.push(await parse(raw));
    expect(records).toMatchObject([expected]);
  });

  test('keeps its addresses without its index, and warns', async () => {
    const raw = entry('a', written, at);
    expect(await parse(raw.subarray(raw.indexOf('\n') + 1))).toMatchObject({
      from: { email: person.email },
      trailers: [{ email: person.email }],
      warnings: [{ code: 'charset' }],
    });
  });
});

test('a follow that was stored without a charset asks for the index again', async () => {
  serveIndex(indexIn('iso-8859-1', '2020-March'));
  site.files.set('2020-March.txt', '');
  await sync();
  state = JSON.stringify({ ...JSON.parse(state), charset: undefined });
  site.files.set('2020-March.txt', entry('a', 'Mu\xf1oz'));
  expect((await parse((await sync())[0])).from.name).toBe('Muñoz');
});

test('a labelled mail is the same mail as its other copies, and the fullest is shown in any order', async () => {
  const raw = entry('a', 'Mu\xf1oz', ' en ', scrubbedNote(`${site.url}${PATH}`, diff()));
  site.files.set('2020-March.txt', raw);
  async function copyFrom(charset, hasAttachment) {
    serveIndex(indexIn(charset, '2020-March'));
    if (hasAttachment) site.files.set(PATH, diff());
    state = undefined;
    return (await sync())[0];
  }
  const [plain, labelled] = [await copyFrom('us-ascii', false), await copyFrom('iso-8859-1', false)];
  const [restored, both] = [await copyFrom('us-ascii', true), await copyFrom('iso-8859-1', true)];
  const garbled = expect.not.stringMatching('Muñoz');
  const cases = [
    [[[plain], [labelled]], 'Muñoz', 'other'],
    [[[labelled], [plain]], 'Muñoz', 'other'],
    [[[restored], [both]], 'Muñoz', 'patch'],
    [[[both], [restored], [labelled]], 'Muñoz', 'patch'],
    [[[plain, labelled, restored, both]], 'Muñoz', 'patch'],
    [[[restored], [labelled]], garbled, 'patch'],
  ];
  for (const [at, [batches]] of cases.entries())
    for (const batch of batches)
      await archive.add(
        batch.map((copy) => Buffer.from(copy.toString('latin1').replace('<a@', `<${at}@`), 'latin1')),
      );
  const records = (await archive.records()).sort((a, b) => a.messageId.localeCompare(b.messageId));
  expect(records).toMatchObject(
    cases.map(([, name, kind]) => ({ trailers: [{ name }], kind, conflicts: 0 })),
  );
});

test('a late mail that the index does not show is found within a week, at a small cost', async () => {
  const years = Array.from({ length: 30 }, (_, at) => `${1991 + at}`);
  serveIndex(indexIn('us-ascii', ...years));
  for (const year of years) site.append(year, pipermailMail(year));
  await sync();
  site.append('2017', pipermailMail('late'));
  now += 7 * DAY;
  const found = await sync();
  expect(site.requests.length).toBeLessThan(years.length);
  found.push(...(await sync()));
  expect(found.map(String)).toEqual([expect.stringContaining('<late@')]);
  expect(site.requests.filter((request) => request.startsWith('200'))).toEqual(['200 2017.txt']);
  await sync();
  expect(site.requests).toHaveLength(3);
});
