import { toPayload } from '../../src/http/event-payload.ts';
import { underBasePath } from '../../src/http/base-path.ts';
import { openArchive } from '../support/archive.ts';
import { mail, series } from '../support/mail.ts';
import { servePatchworkApi } from '../support/patchwork.ts';

const ORIGIN = 'https://lists.example.org';
const ROOT = `${ORIGIN}/archive`;
let archive, server, token;

// The list has the name of the sub-path, so a path that is stripped or added once too often shows.
beforeAll(async () => {
  archive = await openArchive();
  const reply = mail({
    id: 'a/b%c@example.org',
    subject: 'Re: port',
    from: 'Bo <bo@example.org>',
    parents: ['port-0@example.org', 'port-1@example.org'],
    body: '> +int num_ports;\n\nWhy?\n\nReviewed-by: Bo <bo@example.org>\n',
  });
  await archive.add(
    [...series('port', { count: 1 }), reply, ...series('port', { count: 1, version: 2 })],
    'archive',
    true,
  );
  const api = await servePatchworkApi(archive.store, { PATCHTRAIL_PUBLIC_URL: `${ROOT}/` });
  server = api.server;
  token = (await api.tokenFor('max', ['admin'], { email: 'ada@example.org' })).split(' ')[1];
  const { id } = await api.patch('port-1', 'archive');
  const created = await api.call('POST', 'bundles/', { name: 'next', patches: [id], public: true });
  if (created.statusCode !== 201) throw new Error(created.body);
});
afterAll(() => archive.close());

const csrfOf = ({ body }) => /name="_csrf" value="([^"]+)"/.exec(body)[1];
const cookiesOf = ({ cookies }) => Object.fromEntries(cookies.map(({ name, value }) => [name, value]));
const post = (url, fields, cookies) =>
  server.inject({
    method: 'POST',
    url,
    cookies,
    headers: { 'content-type': 'application/x-www-form-urlencoded', origin: ORIGIN },
    payload: new URLSearchParams(fields).toString(),
  });
async function signIn(back) {
  const form = await server.inject('/archive/_/sign-in');
  return post('/archive/_/sign-in', { token, back, _csrf: csrfOf(form) }, cookiesOf(form));
}

/** The addresses in an answer: its headers, its attributes, and every URL of our host in its text. */
function addressesIn({ headers, body }) {
  const isMarkup = /html|atom/.test(headers['content-type']);
  const attributes = isMarkup ? body.matchAll(/ (?:href|src|action|name="back" value)="([^"]*)"/g) : [];
  const urls = `${headers.link} ${body}`.match(/https:\/\/lists\.example\.org[^\s"'<>]*/g) ?? [];
  return [headers.location ?? [], [...attributes].map((match) => match[1]), urls]
    .flat()
    .map((address) => address.replaceAll('&amp;', '&'))
    .filter((address) => !address.startsWith('mailto:'));
}

/** Follows each address in answers of these types, with one query for each set of parameters. */
async function crawl(starts, types, request) {
  const keyOf = ({ pathname, searchParams }) =>
    `${pathname}?${[...searchParams.keys()].join()}${searchParams.get('view') ?? ''}`;
  const found = new Map<string, URL>(
    starts.map((path) => new URL(ROOT + path)).map((url) => [keyOf(url), url]),
  );
  const faults = [];
  for (const url of found.values()) {
    const response = await server.inject({ url: url.pathname + url.search, ...request });
    if (response.statusCode >= 400 && !starts.includes(url.href.slice(ROOT.length)))
      faults.push(`${response.statusCode} ${url}`);
    if (!response.headers.location && !types.test(response.headers['content-type'])) continue;
    for (const address of addressesIn(response)) {
      const next = new URL(address, url);
      if (!`${next.origin}${next.pathname}/`.startsWith(`${ROOT}/`)) faults.push(`${address} in ${url}`);
      else if (
        !/%s|\/_\/(?:sign-out|triage|correct|undo|retest|bundle\/|moderation\/)|\/series\/[^/]+\/checks/.test(
          next.href,
        ) &&
        !found.has(keyOf(next))
      )
        found.set(keyOf(next), next);
    }
  }
  return { faults, paths: [...found.values()].map(({ pathname }) => pathname) };
}

test('no link on any page leaves the sub-path or leads nowhere', async () => {
  const signedIn = await signIn('/archive/');
  const cookies = cookiesOf(signedIn);
  const _csrf = csrfOf(await server.inject({ url: '/archive/_/account', cookies }));
  const change = { _csrf, mail: 'port-v2-1@example.org', state: 'accepted', back: '/archive/archive/' };
  const done = await post('/archive/_/triage', change, cookies);
  expect(done.headers.location).toBe('/archive/archive/');
  expect([...signedIn.cookies, ...done.cookies].map(({ path }) => path)).toEqual(['/archive', '/archive']);
  const refused = await post('/archive/_/triage', { _csrf, state: 'accepted' }, cookies);
  expect(addressesIn(refused).filter((address) => !/^(?:#|\/archive\/)/.test(address))).toEqual([]);

  const errors = ['/none/', '/a/b/c/d', '/%zz', '/all/?q=(', '/all/port-1@example.org/repair/'];
  const redirects = ['/r/port-1@example.org', '/archive', '/api/v1/', '/api/v1/docs/static/index.html'];
  const { faults, paths } = await crawl(
    ['/', '/archive/?q=port', '/archive/_/bundles', ...errors, ...redirects],
    /html|atom/,
    {
      cookies,
    },
  );
  expect(faults).toEqual([]);
  expect(paths).toEqual(
    expect.arrayContaining([
      '/archive/archive/a%2Fb%25c@example.org/t.atom',
      expect.stringMatching(/bundle\.mbox$/),
      '/archive/archive/_/people/bo@example.org',
      '/archive/static/triage.js',
      '/archive/api/v1/docs/static/swagger-initializer.js',
    ]),
  );
});

test('no URL in an answer of either API leaves the sub-path or leads nowhere', async () => {
  const starts = ['/api/', '/api/patches/?per_page=1', '/api/v1/events', '/api/v1/docs/json'];
  const { faults, paths } = await crawl(starts, /json/, { headers: { authorization: `Token ${token}` } });
  expect(faults).toEqual([]);
  expect(paths).toEqual(
    expect.arrayContaining(['/archive/project/archive/list/', '/archive/bundle/maint/next/']),
  );
  expect((await server.inject('/archive/api/v1/openapi.json')).json().servers).toEqual([{ url: ROOT }]);
});

test('a payload has the sub-path once, even if a request set off its delivery', async () => {
  const [event] = await archive.events();
  const { url } = toPayload(event, ROOT).data;
  expect(url).toMatch(`${ROOT}/archive/port`);
  expect(underBasePath('/archive', () => toPayload(event, ROOT).data.url)).toBe(url);
});

test.each([
  ['/archive/all/?q=a', '/archive/all/?q=a'],
  ['/wiki/', '/archive/'],
  ['/archive/../wiki/', '/archive/'],
  ['/archive-old/', '/archive/'],
])('signing in from %s leads to %s', async (back, location) => {
  expect((await signIn(back)).headers.location).toBe(location);
});

test('a private archive leads a browser to the sign-in page under the sub-path, and shows nobody a short link', async () => {
  const env = { PATCHTRAIL_PUBLIC_URL: ROOT, PATCHTRAIL_PRIVATE: 'true' };
  const { server: closed } = await servePatchworkApi(archive.store, env);
  const response = await closed.inject({ url: '/archive/all/', headers: { 'sec-fetch-mode': 'navigate' } });
  expect(response.headers.location).toBe('/archive/_/sign-in?back=%2Farchive%2Fall%2F');
  expect((await closed.inject('/archive/r/a/b%c@example.org')).statusCode).toBe(401);
});

test('a request without the sub-path is answered too', async () => {
  for (const path of ['/healthz', '/metrics', '/archive/healthz', '/archive', '/archive?x'])
    expect((await server.inject(path)).statusCode).toBe(200);
  expect((await server.inject('/all/')).body).toBe((await server.inject('/archive/all/')).body);
});
