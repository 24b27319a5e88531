import { resumeSession, SESSION_MS } from '../../src/archive/access/sessions.ts';
import { createToken, revokeToken } from '../../src/archive/access/tokens.ts';
import { useArchive } from '../support/archive.ts';
import { cookiesOf, csrfOf, serveForms } from '../support/forms.ts';
import { series } from '../support/mail.ts';

const archive = useArchive();
const PATCH = '/api/v1/messages/port-1@example.org';
const tokenFor = async (name, limits = {}, scopes: any = ['read', 'state']) =>
  (await createToken(archive.store, name, scopes, limits)).token;
beforeEach(() => archive.add(series('port')));

const serve = (env = {}) => serveForms(archive.store, env);

test('a session opens a private archive in any process, until it expires or its token is revoked', async () => {
  const env = { PATCHTRAIL_PRIVATE: 'true', PATCHTRAIL_PUBLIC_URL: 'https://lists.example.org' };
  const [first, second] = [await serve(env), await serve(env)];
  const signedIn = await first.signIn(
    ` ${await tokenFor('max')}\n`,
    'https://example.org//example.org/dev/?q=a',
  );
  expect(signedIn.headers.location).toBe('/example.org/dev/?q=a');
  expect(signedIn.cookies).toMatchObject([{ httpOnly: true, secure: true, sameSite: 'Lax' }]);
  const cookies = cookiesOf(signedIn);
  const statuses = async () => [
    (await second.get('/dev/', cookies)).statusCode,
    (await second.get(PATCH, cookies)).statusCode,
  ];
  expect(await statuses()).toEqual([200, 200]);
  expect((await second.get('/dev/port-1@example.org/series/', cookies)).body).toMatch(
    /curl .*Bearer \$TOKEN/,
  );
  expect(
    await resumeSession(archive.store.read, cookies.patchtrail_session, Date.now() + SESSION_MS),
  ).toBeUndefined();
  await revokeToken(archive.store, 'max');
  await tokenFor('max');
  expect(await statuses()).toEqual([401, 401]);
});

test('a private archive leads a browser to the sign-in page and back, and challenges a program', async () => {
  const { get, signIn } = await serve({ PATCHTRAIL_PRIVATE: 'true' });
  const program = await get('/dev/', {}, { accept: 'text/html' });
  expect([program.statusCode, program.headers['www-authenticate']]).toEqual([
    401,
    'Basic realm="patchtrail"',
  ]);
  const cannotRead = cookiesOf(await signIn(await tokenFor('ci', {}, ['state'])));
  for (const browser of [{ 'sec-fetch-mode': 'navigate' }, { 'upgrade-insecure-requests': '1' }]) {
    const { headers } = await get('/dev/?q=a&sort=oldest', {}, browser);
    expect(headers['www-authenticate']).toBeUndefined();
    expect((await get(headers.location, {}, browser)).body).toMatch(
      /is private.*value="\/dev\/\?q=a&amp;sort=oldest"/s,
    );
    expect(await get('/dev/', cannotRead, browser)).toMatchObject({
      statusCode: 403,
      body: expect.stringContaining('lacks the scope'),
    });
  }
});

test('signing in leads to no other site', async () => {
  const { signIn } = await serve();
  const token = await tokenFor('max');
  for (const back of [
    '//example.org',
    '/\\example.org',
    'httpx:https://example.org',
    'httpx:/\\example.org',
    'javascript:1',
  ])
    expect([back, (await signIn(token, back)).headers.location]).toEqual([back, '/']);
});

test("a form needs its own session's CSRF token, and a cookie never writes through the API", async () => {
  const { server, get, post, signIn } = await serve();
  const token = await tokenFor('max', {}, ['admin']);
  const [mine, other] = [cookiesOf(await signIn(token)), cookiesOf(await signIn(token))];
  const reader = cookiesOf(await signIn(await tokenFor('reader', {}, ['read'])));
  const fieldsFor = async (cookies) => ({
    mail: 'port-1@example.org',
    state: 'rejected',
    _csrf: csrfOf(await get('/_/account', cookies)),
  });
  const fields = await fieldsFor(mine);
  const refused = [
    await post('/_/triage', fields, other),
    await post('/_/triage', await fieldsFor(reader), reader),
    await post('/_/triage', fields, mine, { origin: 'https://example.org' }),
    await post('/_/triage', fields, {}, { authorization: `Bearer ${token}` }),
    await server.inject({
      method: 'PUT',
      url: `${PATCH}/state`,
      cookies: mine,
      payload: { state: 'rejected' },
    }),
  ];
  expect(refused.map(({ statusCode }) => statusCode)).toEqual([403, 403, 403, 403, 401]);
  expect(await archive.find('state:rejected')).toEqual([]);
  expect((await post('/_/triage', fields, mine)).statusCode).toBe(303);
  await post('/_/sign-out', fields, mine);
  expect((await post('/_/triage', fields, mine)).statusCode).toBe(403);
});

test('no cache can take a signed-in page for a public one, or the reverse', async () => {
  const { get, signIn } = await serve();
  const open = await get('/dev/');
  const personal = await get('/dev/', cookiesOf(await signIn(await tokenFor('max'))), {
    'if-none-match': open.headers.etag,
  });
  expect([open.headers.vary, open.cookies]).toEqual(['cookie, accept-encoding', []]);
  expect([personal.statusCode, personal.headers['cache-control']]).toEqual([200, 'private, no-store']);
  expect((await get('/dev/', {}, { 'if-none-match': personal.headers.etag })).body).toBe(open.body);
});

test.each([{}, { PATCHTRAIL_RATE_LIMIT: '0' }])(
  'only failed sign-ins are slowed down, on loopback too, with %j',
  async (env) => {
    const { signIn } = await serve(env);
    const token = await tokenFor('max');
    const statuses = [];
    for (const typed of [...Array(6).fill(token), ...Array(6).fill('pt_typo'), token])
      statuses.push((await signIn(typed)).statusCode);
    expect(statuses).toEqual([...Array(6).fill(303), ...Array(5).fill(403), 429, 429]);
  },
);

test('the API delegates, works in bulk, reports a conflict and undoes, within the lists of its token', async () => {
  const { api, get } = await serve();
  const [max, ned] = [await tokenFor('max'), await tokenFor('ned', { lists: ['net'] }, ['admin'])];
  const bulk = { q: 'is:patch', state: 'deferred' };
  for (const [method, url, body] of [
    ['PUT', `${PATCH}/state`, { state: 'rfc' }],
    ['PUT', `${PATCH}/delegate`, { delegate: 'ned' }],
    ['POST', `${PATCH}/checks`, { context: 'build', state: 'fail' }],
    ['POST', `${PATCH}/corrections`, { kind: 'not-landed' }],
    ['POST', '/api/v1/triage', bulk],
    ['PUT', '/api/v1/lists/dev/rules/src%2F', { delegate: 'ned' }],
    ['POST', '/api/v1/webhooks', { url: 'https://ci.example.org/' }],
  ])
    expect([url, (await api(ned, method, url, body)).statusCode]).toEqual([url, 403]);

  const tryOut = (body) => api(max, 'POST', '/api/v1/triage', { ...bulk, dryRun: true, ...body });
  expect((await tryOut({ list: 'all', q: 'is:patch -auther:ada' })).json()).toMatchObject({
    items: [{}, {}],
    hints: [{ query: 'is:patch -author:ada' }],
  });
  expect((await tryOut({ list: 'dve' })).statusCode).toBe(404);

  const { lastAction, items } = (await get(`${PATCH}/history`)).json();
  expect(items).toEqual([]);
  await api(max, 'PUT', '/api/v1/series/port-1@example.org/delegate', { delegate: 'max' });
  const { action } = (await api(max, 'POST', '/api/v1/triage', bulk)).json();
  expect((await get('/api/v1/series/port-1@example.org')).json()).toMatchObject({
    delegate: 'max',
    state: 'deferred',
  });
  expect((await api(max, 'PUT', `${PATCH}/state`, { state: 'rfc', lastAction })).json().error).toMatchObject({
    status: 409,
    message: expect.stringContaining('max set deferred'),
  });
  await api(max, 'POST', `/api/v1/actions/${action}/undo`);
  await api(max, 'PUT', `${PATCH}/delegate`, { delegate: null });
  expect((await get(PATCH)).json()).toMatchObject({ delegate: null, state: 'new' });
});

test('a maintainer of the list asks for a retest from the series page, and cannot undo that', async () => {
  const { get, post, signIn } = await serve();
  const back = '/dev/port-0@example.org/series/';
  const outsider = cookiesOf(await signIn(await tokenFor('eve', { lists: ['other'] })));
  for (const cookies of [{}, outsider]) expect((await get(back, cookies)).body).not.toContain('/_/retest');
  const max = cookiesOf(await signIn(await tokenFor('max')));
  const page = await get(back, max);
  expect(page.body).toMatch(
    /action="\/_\/retest".*name="series" value="port-0@example.org".*Ask for a retest/s,
  );
  const fields = { series: 'port-0@example.org', context: '', back, _csrf: csrfOf(page) };
  const done = await post('/_/retest', fields, max);
  const { body } = await get(done.headers.location, { ...max, ...cookiesOf(done) });
  expect(body).toMatch(/You asked for a retest.*max<\/bdi><\/b> asked for a retest/s);
  expect(body).not.toContain('Undo');
  expect(await archive.events()).toMatchObject([{ type: 'series.retest_requested', data: { by: 'max' } }]);
});
