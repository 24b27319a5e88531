import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { pino } from 'pino';
import { removeMail } from '../../src/archive/admin/remove.ts';
import { startSession } from '../../src/archive/access/sessions.ts';
import { createToken } from '../../src/archive/access/tokens.ts';
import { readsThrough } from '../../src/http/read-client.ts';
import { laneOf } from '../../src/http/read-costs.ts';
import { runRead } from '../../src/http/reads.ts';
import { createServer } from '../../src/http/server.ts';
import { readSettings } from '../../src/settings/settings.ts';
import '../support/http-plugins.ts';
import { port, useProject, withLines } from '../support/landing.ts';
import { mail, series } from '../support/mail.ts';
import { startNginx } from '../support/nginx.ts';
import { freePort } from '../support/processes.ts';

const project = useProject();
const PAGE = '/dev/port-1@example.org/';
let reads, costMs, server, token, cookie;

async function serve(env = {}) {
  const run = (request, _signal, reader) => {
    reads.push({ ...request, isKnown: reader.isKnown });
    reader.charge(costMs);
    return runRead(project.store, request);
  };
  const context: any = { store: project.store, reads: readsThrough(run), log: pino({ level: 'silent' }) };
  return createServer({ ...context, settings: await readSettings(env) });
}
const get = (url, headers = {}, remoteAddress = '192.0.2.1') =>
  server.inject({ url, headers, remoteAddress });

beforeEach(async () => {
  [reads, costMs] = [[], 0];
  await project.add(series('port'), 'dev');
  ({ token } = await createToken(project.store, 'max', ['read', 'state']));
  cookie = `patchtrail_session=${await startSession(project.store, token)}`;
  server = await serve();
});
afterEach(() => server.close());

test('a 304 costs no read, until something changes or the server starts again', async () => {
  const known = { 'if-none-match': (await get(PAGE)).headers.etag };
  const again = async () => [(await get(PAGE, known)).statusCode, reads.length];
  expect(await again()).toEqual([304, 1]);
  expect((await get('/dev/absent@example.org/', known)).statusCode).toBe(404);
  server = await serve();
  expect(await again()).toEqual([304, 2]);
  await project.add([mail({ id: 'other@example.org' })], 'dev');
  expect(await again()).toEqual([304, 3]);
  await removeMail(project.store, ['port-2@example.org']);
  expect(await again()).toEqual([200, 4]);
});

test('a proxy may keep only what everybody gets', async () => {
  const control = async (url, headers?) => (await get(url, headers)).headers['cache-control'];
  expect(await control(PAGE)).toBe('public, max-age=0, s-maxage=60');
  for (const headers of [{ cookie }, { authorization: `Bearer ${token}` }, { authorization: 'Bearer wrong' }])
    expect(await control(PAGE, headers)).toMatch(/^private/);
  for (const url of ['/dev/absent@example.org/', '/api/v1/lists'])
    expect(await control(url)).toMatch(/^private/);
  server = await serve({ PATCHTRAIL_PRIVATE: 'true' });
  const { headers } = await get(PAGE, { authorization: `Bearer ${token}` });
  expect(headers['cache-control']).toMatch(/^private/);
  expect((await get(PAGE, { 'if-none-match': headers.etag })).statusCode).toBe(401);
});

test('text is compressed for a client that takes it', async () => {
  const plain = await get(PAGE, { 'accept-encoding': 'gzip;q=0, br' });
  const zipped = await get(PAGE, { 'accept-encoding': 'br, gzip' });
  expect(gunzipSync(zipped.rawPayload).toString()).toBe(plain.body);
  expect(zipped.headers).toMatchObject({ 'content-encoding': 'gzip', etag: plain.headers.etag });
  expect(
    (await get(`${PAGE}t.mbox.gz`, { 'accept-encoding': 'gzip' })).headers['content-encoding'],
  ).toBeUndefined();
});

test.each([
  ['/all/port-1@example.org/', PAGE],
  ['/all/port-2@example.org/t/', '/dev/port-0@example.org/T/'],
  [`${PAGE}series/`, '/dev/port-0@example.org/series/'],
])('the canonical address of %s is %s', async (url, canonical) => {
  expect((await get(url)).headers.link).toBe(`<http://localhost${canonical}>; rel="canonical"`);
});

test('robots.txt and the pages agree on what to crawl', async () => {
  const rules = [...(await get('/robots.txt')).body.matchAll(/^(Allow|Disallow): (.*)$/gm)];
  const matches = (rule, url) =>
    new RegExp(`^${rule.replace(/[.?]/g, '\\$&').replaceAll('*', '.*')}`).test(url);
  const decide = (url) =>
    rules.filter(([, , rule]) => matches(rule, url)).sort((a, b) => b[2].length - a[2].length)[0]?.[1] ??
    'Allow';
  const verdicts = async (url) => [url, decide(url), (await get(url)).headers['x-robots-tag']];
  for (const url of ['/', '/dev/', PAGE, `${PAGE}T/`, `${PAGE}series/`])
    expect(await verdicts(url)).toEqual([url, 'Allow', undefined]);
  expect(await verdicts('/dev/?view=all')).toEqual(['/dev/?view=all', 'Allow', 'noindex']);
  const views = [
    'similar/',
    'repair/',
    'series.mbox',
    't.mbox.gz',
    'files/1/new',
    '?file=1',
    'series/?from=a',
  ];
  for (const url of ['/dev/?q=a', '/dev/_/why', '/dev/all.mbox.gz', ...views.map((view) => PAGE + view)])
    expect(await verdicts(url)).toEqual([url, 'Disallow', 'noindex, nofollow']);
});

test.each(['/api/v1/search?q=port', '/dev/all.mbox.gz', '/dev/?x=m&q=port', `${PAGE}similar/`])(
  'a spent budget refuses %s before any read, but no token, session, page or feed',
  async (url) => {
    costMs = 10_000_000;
    expect((await get(url)).statusCode).toBe(200);
    [reads, costMs] = [[], 0];
    const refused = [await get(url), await get(url, { authorization: 'Bearer wrong' }, '192.0.2.2')];
    expect(refused.map(({ statusCode }) => statusCode)).toEqual([429, 503]);
    expect([refused[1].headers['retry-after'], reads]).toEqual(['3600', []]);
    expect((await get(url, { authorization: `Bearer ${token}` })).statusCode).toBe(200);
    expect((await get(PAGE, { cookie })).statusCode).toBe(200);
    expect(reads.every(({ isKnown }) => isKnown)).toBe(true);
    for (const other of [PAGE, `${PAGE}t.mbox.gz`, '/dev/new.atom'])
      expect((await get(other)).statusCode).toBe(200);
  },
);

test('a fetch of an epoch is refused once the budget of polling is spent', async () => {
  const fetchEpoch = async (headers = {}) => {
    const refs = await get('/dev/git/0.git/info/refs?service=git-upload-pack', headers);
    const url = '/dev/git/0.git/git-upload-pack';
    const pack = await server.inject({ method: 'POST', url, headers, remoteAddress: '192.0.2.1' });
    return [refs, pack].map(({ statusCode }) => statusCode === 429);
  };
  expect(await fetchEpoch()).toEqual([false, false]);
  costMs = 10_000_000;
  await get('/dev/new.atom');
  expect(await fetchEpoch()).toEqual([true, true]);
  expect(await fetchEpoch({ authorization: `Bearer ${token}` })).toEqual([false, false]);
});

test('a series page finds its base among the searches, and does without once that budget is spent', async () => {
  const patches = ['tx', 'rx'].map((id, at) => project.patch(id, `port: ${id}`, port(withLines(id, 3 + at))));
  await project.add(patches, 'dev');
  await project.sync();
  costMs = 100_000;
  expect((await get('/dev/tx@example.org/series/')).body).toContain('git switch --detach');
  expect(reads.map(laneOf)).toEqual(['pages', 'searches']);
  [reads, costMs] = [[], 0];
  const postponed = await get('/dev/rx@example.org/series/', {}, '192.0.2.2');
  expect([postponed.headers['cache-control'], reads.map(laneOf)]).toEqual(['no-store', ['pages', 'pages']]);
  expect(postponed.body).toContain('too busy');
  expect((await get('/dev/tx@example.org/series/')).body).not.toContain('too busy');
  expect((await get('/dev/rx@example.org/series/', { cookie })).body).toContain('git switch --detach');
});

test('nginx answers strangers from its cache, and nobody else', async () => {
  const at = await freePort();
  server = await serve({ PATCHTRAIL_PUBLIC_URL: `http://127.0.0.1:${at}/archive/` });
  const nginx = await startNginx(
    join(project.folder, 'nginx'),
    at,
    await server.listen({ host: '127.0.0.1', port: 0 }),
  );
  async function through(path, init = {}) {
    reads = [];
    const answer = await fetch(`http://127.0.0.1:${at}${path}`, init);
    return {
      status: answer.status,
      etag: answer.headers.get('etag'),
      text: await answer.text(),
      reads: reads.length,
    };
  }
  try {
    const url = `/archive${PAGE}`;
    expect((await through(url, { headers: { cookie } })).text).toContain('_csrf');
    const first = await through(url);
    expect([first.reads, first.text.includes('_csrf')]).toEqual([1, false]);
    expect(await through(url)).toEqual({ ...first, reads: 0 });
    expect((await through(url, { headers: { cookie } })).text).toContain('_csrf');
    expect((await through(url, { headers: { authorization: `Bearer ${token}` } })).reads).toBe(1);
    const { etag } = await through('/archive/api/v1/lists');
    expect((await through('/archive/api/v1/lists', { headers: { 'if-none-match': etag } })).status).toBe(304);
    expect(await through('/archive/dev/all.mbox.gz', { method: 'HEAD' })).toMatchObject({
      status: 200,
      reads: 0,
    });
    expect((await through('/robots.txt')).text).toContain('Disallow: /archive/api/');
  } finally {
    await nginx.stop();
  }
});
