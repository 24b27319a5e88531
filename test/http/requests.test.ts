import { gunzipSync } from 'node:zlib';
import { pino } from 'pino';
import { readsThrough } from '../../src/http/read-client.ts';
import { laneOf } from '../../src/http/read-costs.ts';
import { runRead } from '../../src/http/reads.ts';
import { linksOf } from '../../src/http/links.ts';
import { createServer } from '../../src/http/server.ts';
import { readSettings } from '../../src/settings/settings.ts';
import { openArchive } from '../support/archive.ts';
import { mail, series } from '../support/mail.ts';
import '../support/http-plugins.ts';

let archive, server, url, requests, run;
const get = (path, init = {}) => fetch(url + path, init);

async function serve(timeoutMs?) {
  const reads = readsThrough((request, signal) => (requests.push(request), run(request, signal)), timeoutMs);
  const context: any = { store: archive.store, reads, log: pino({ level: 'silent' }) };
  return createServer({ ...context, settings: await readSettings({}) });
}

beforeAll(async () => {
  archive = await openArchive();
  const long = [1, 2, 3].map((n) => mail({ id: `long${n}@example.org`, body: 'filler\n'.repeat(80_000) }));
  const dots = ['.', '..'].map((id) => mail({ id, subject: `Dots ${id.length}` }));
  const forged = mail({
    id: 'forged@example.org',
    from: 'Eve <eve@example.org>',
    subject: 'Re: port',
    parents: ['port-1@example.org'],
    body: 'Reviewed-by: Max Planck <max@example.org>\n',
  });
  await archive.add([...series('port'), forged, ...dots, ...long]);
  server = await serve();
  url = await server.listen({ host: '127.0.0.1', port: 0 });
});
beforeEach(() => {
  requests = [];
  run = (request) => runRead(archive.store, request);
});
afterAll(async () => {
  await server.close();
  await archive.close();
});

test.each([
  ['/api/v1/messages/port-1@example.org', 'pages'],
  ['/api/v1/messages/port-1@example.org/diff', 'pages'],
  ['/api/v1/messages/port-1@example.org/attachments/0', 'pages'],
  ['/api/v1/threads/port-1@example.org', 'pages'],
  ['/api/v1/series/port-1@example.org', 'pages'],
  ['/api/v1/series/port-1@example.org/mbox', 'pages'],
  ['/all/port-1@example.org/t.mbox.gz', 'pages'],
  ['/all/', 'pages'],
  ['/api/v1/series', 'searches'],
  ['/all/?q=port', 'searches'],
  ['/all/?q=port&x=A', 'searches'],
])('%s is read off the main thread, among the %s', async (path, lane) => {
  await (await get(path)).arrayBuffer();
  expect(requests.map(laneOf)).toEqual([lane]);
});

test.each([
  ['/all/?x=m&q=port', 200],
  ['/all/?x=m&q=absent', 404],
  ['/all/port-1@example.org/t.mbox.gz', 200],
  ['/all/port-1@example.org/series.mbox', 200],
  ['/all/long1@example.org/series.mbox', 404],
])('HEAD on %s answers %i and builds no mbox', async (path, status) => {
  const response = await get(path, { method: 'HEAD' });
  expect(response.status).toBe(status);
  expect(response.headers.get('content-length')).not.toBe('0');
  expect(
    requests.filter(({ name }) => ['mboxPortion', 'matchesPortion', 'seriesMbox'].includes(name)),
  ).toEqual([]);
});

test('an mbox of several portions holds each mail once', async () => {
  const response = await get('/all/?x=m&q=filler', { method: 'POST', body: 'x=m' });
  const text = gunzipSync(await response.arrayBuffer()).toString();
  expect(text.match(/(?<=^Message-ID: <)\w+/gm)).toEqual(['long1', 'long2', 'long3']);
  expect(requests.filter(({ name }) => name === 'matchesPortion')).toHaveLength(2);
});

test.each([
  ['/api/v1/messages/port-1@example.org', 304],
  ['/api/v1/messages/absent@example.org', 404],
  ['/all/?q=(', 400],
])('asked for again with its ETag, %s answers %i', async (path, status) => {
  const { etag } = (await server.inject(path)).headers;
  expect((await server.inject({ url: path, headers: { 'if-none-match': etag } })).statusCode).toBe(status);
});

test("a trailer in someone else's name is in the mbox only with tags=all", async () => {
  const mbox = async (query) => (await get(`/api/v1/series/port-1@example.org/mbox${query}`)).text();
  expect(await mbox('')).not.toContain('Max Planck');
  expect(await mbox('?tags=all')).toContain('Reviewed-by: Max Planck');
  expect(await mbox('?tags=some')).toContain('allowed values: all');
});

test('the search page takes a range that ends at a relative date', async () => {
  expect(await (await get('/all/?q=d:2000..today')).text()).toContain('9 mails');
});

test.each(['.', '..'])('the links to the Message-ID %s lead to its mail', async (id) => {
  expect(await (await get(linksOf('all').mail(id))).text()).toContain(`Dots ${id.length}</h1>`);
  expect(await (await get(linksOf('all').api(id))).json()).toMatchObject({ messageId: id });
});

const untilAborted = (signal) =>
  new Promise((_, reject) => signal.addEventListener('abort', () => reject(signal.reason)));

test.each(['GET', 'POST'])('a search by %s is cancelled when its client goes away', async (method) => {
  const client = new AbortController();
  const cancelled = new Promise((resolve) => {
    run = (_, signal) => {
      client.abort();
      return untilAborted(signal).finally(() => resolve(signal.reason.message));
    };
  });
  await expect(get('/all/?x=m&q=port', { method, signal: client.signal })).rejects.toThrow('aborted');
  expect(await cancelled).toMatch(/client closed/);
});

test('a search is cancelled at its time limit', async () => {
  run = (_, signal) => untilAborted(signal);
  const response = await (await serve(10)).inject('/api/v1/search?q=port');
  expect(response.json().error).toMatchObject({ status: 503, message: expect.stringMatching(/took over/) });
});
