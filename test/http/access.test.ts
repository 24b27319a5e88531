import { pino } from 'pino';
import { readsThrough } from '../../src/http/read-client.ts';
import { runRead } from '../../src/http/reads.ts';
import { createToken, revokeToken } from '../../src/archive/access/tokens.ts';
import { createServer } from '../../src/http/server.ts';
import { readSettings } from '../../src/settings/settings.ts';
import { SCOPES } from '../../src/store/durable-schema.ts';
import { createSender } from '../../src/webhooks/sender.ts';
import { useArchive } from '../support/archive.ts';
import { series } from '../support/mail.ts';
import { useScene } from '../support/scene.ts';
import '../support/http-plugins.ts';

const archive = useArchive();
const scene = useScene();
const VALUES = {
  list: 'dev',
  messageId: 'port-1@example.org',
  email: 'ada@example.org',
  role: 'authored',
  index: '0',
  commit: '1234567',
  action: '1',
  bundle: '1',
  copy: '1',
  epoch: '0.git',
};

async function serve(env = {}) {
  const { store } = archive;
  await archive.add(series('port'));
  const server = await createServer({
    store,
    reads: readsThrough((request) => runRead(store, request)),
    dispatcher: { wake() {}, check: async () => {} },
    sender: await scene.keep(createSender(), (sender) => sender.close()),
    settings: await readSettings(env),
    log: pino({ level: 'silent' }),
  });
  await server.ready();
  const call = ({ method, url }, authorization?, payload?) =>
    server.inject({
      method,
      url: url
        .replace(/:(\w+)/g, (_, name) => VALUES[name] ?? (url.includes('webhooks') ? '1' : VALUES.messageId))
        .replace('*', 'swagger-ui.css'),
      headers: authorization ? { authorization } : {},
      payload,
    });
  /** The routes that answer with none of these statuses. */
  const deviating = async (routes, authorization, ...statuses) => {
    const found = [];
    for (const route of routes)
      if (!statuses.includes((await call(route, authorization)).statusCode))
        found.push(`${route.method} ${route.url}`);
    return found;
  };
  // Patchwork's API refuses in its own way, which patchwork.test.ts covers.
  const isPatchwork = ({ url }) => /^\/api(?!\/v1)/.test(url);
  const routes = server.routeTable.filter((route) => !isPatchwork(route));
  return { routes, call, deviating };
}

const tokenFor = async (name, scopes) => (await createToken(archive.store, name, scopes)).token;
const bearer = async (name, scopes) => `Bearer ${await tokenFor(name, scopes)}`;

test('each write route refuses a missing, unknown, revoked or wrongly scoped token', async () => {
  const { routes, call, deviating } = await serve();
  // Some clients read with a POST, and the forms under /_/ take a session.
  const writes = routes.filter(
    ({ method, url, scope }) =>
      !['GET', 'HEAD'].includes(method) && scope !== 'read' && !url.startsWith('/_/'),
  );
  const guarded = [...writes, ...routes.filter(({ url }) => /^\/api.*\/(webhooks|moderation)/.test(url))];
  expect(writes.length).toBeGreaterThan(10);
  const reading = routes.filter(({ method, scope }) => method === 'POST' && scope === 'read');
  expect(reading.filter(({ url }) => !/\/(:list\/|mcp|similar|git-\w+-pack)$/.test(url))).toEqual([]);
  expect(await deviating(guarded, undefined, 401)).toEqual([]);
  expect(await deviating(guarded, 'Bearer pt_guess', 401)).toEqual([]);

  const revoked = await bearer('gone', ['admin']);
  await revokeToken(archive.store, 'gone');
  expect(await deviating(guarded, revoked, 401)).toEqual([]);
  expect(await deviating(guarded, `Basic ${btoa(`:${await tokenFor('browser', ['admin'])}`)}`, 401)).toEqual(
    [],
  );

  for (const [at, route] of guarded.entries()) {
    const others = SCOPES.filter((scope) => scope !== route.scope && scope !== 'admin');
    expect((await call(route, await bearer(`wrong ${at}`, others))).statusCode).toBe(403);
    expect([401, 403, 500]).not.toContain(
      (await call(route, await bearer(`right ${at}`, [route.scope]))).statusCode,
    );
  }
});

test('a private archive asks for a token on every route but the health checks, signing in and the static files', async () => {
  const { routes, call, deviating } = await serve({ PATCHTRAIL_PRIVATE: 'true' });
  const all = [...routes, { method: 'GET', url: '/no/such/page/at/all', scope: 'read' }];
  expect(all.map(({ url }) => url)).toEqual(
    expect.arrayContaining(['/metrics', '/:list/new.atom', '/:list/:id/t.mbox.gz', '/api/v1/docs']),
  );
  expect(
    await deviating(
      all.filter(({ method, url }) => method !== 'HEAD' && !url.startsWith('/static/')),
      undefined,
      401,
      403,
    ),
  ).toEqual([
    'GET /healthz',
    'GET /readyz',
    'GET /_/sign-in',
    'GET /_/account',
    'GET /_/link',
    'GET /_/unsubscribe',
    'POST /_/unsubscribe',
  ]);

  const reads = all.filter(({ scope }) => scope === 'read');
  expect(await deviating(reads, undefined, 401)).toEqual([]);
  expect(await deviating(reads, await bearer('ci', ['checks', 'state']), 403)).toEqual([]);
  const token = await tokenFor('reader', ['read']);
  // The tests of git, MCP and similar diffs send the requests that those need.
  const plain = reads.filter(
    ({ method, url }) => (method !== 'POST' || url === '/:list/') && !/git|mcp/.test(url),
  );
  for (const authorization of [`Bearer ${token}`, `Basic ${btoa(`anyone:${token}`)}`])
    expect(await deviating(plain, authorization, 200, 302, 400, 404, 422)).toEqual([]);
  expect((await call({ method: 'GET', url: '/dev/' })).headers['www-authenticate']).toMatch(/^Basic/);
});

test('states and checks are set under the name of the token, and their text stays text', async () => {
  const { call } = await serve();
  const ci = await bearer('<i>ci</i>', ['checks', 'state']);
  const post = (payload) => call({ method: 'POST', url: '/api/v1/series/:messageId/checks' }, ci, payload);
  const posted = await post({
    context: '<b>build',
    state: 'fail',
    url: 'https://ci.example.org/1',
    description: '<script>',
  });
  expect([posted.statusCode, posted.json().messageIds.length]).toEqual([201, 3]);
  await call({ method: 'PUT', url: '/api/v1/messages/:messageId/state' }, ci, {
    state: 'changes-requested',
    note: '<u>no',
  });

  const get = (url) => call({ method: 'GET', url });
  expect((await get('/api/v1/messages/:messageId/state')).json()).toMatchObject({
    state: 'changes-requested',
    history: [{ by: '<i>ci</i>' }],
  });
  const { body } = await get('/dev/:id/');
  for (const shown of ['&lt;b>build', '&lt;script>', '&lt;u>no', '&lt;i>ci']) expect(body).toContain(shown);
  expect((await get('/dev/')).body).toContain('CI fail');

  const first = (await get('/api/v1/events?limit=3')).json();
  expect((await get(`/api/v1/events?after=${first.next}`)).json()).toMatchObject({
    items: [
      { id: 4, type: 'series.turn_changed' },
      { id: 5, type: 'patch.state_changed', data: { url: 'http://localhost/dev/port-1@example.org/' } },
    ],
    next: null,
  });
  expect((await get('/api/v1/events?type=patch.state_changed')).json().items).toHaveLength(1);

  expect((await post({ context: 'a', state: 'red' })).json().error.message).toContain(
    'pending, success, warning, fail',
  );
  expect((await post({ context: 'a', state: 'fail', descripton: 'x' })).json().error.message).toContain(
    'descripton',
  );
});

test('a page lists failed checks first, and folds a log with its lines kept', async () => {
  const { call } = await serve();
  const ci = await bearer('ci', ['checks']);
  const log = 'port.c:3: error: <none>\n  foo(x);\n      ^';
  for (const check of [
    { context: 'apply', state: 'success', description: 'It applies' },
    { context: 'build', state: 'fail', description: `${log}\n` },
  ])
    await call({ method: 'POST', url: '/api/v1/messages/:messageId/checks' }, ci, check);
  const { body } = await call({ method: 'GET', url: '/dev/:id/' });
  expect(body).toMatch(
    /<b>build<.*<summary>port.c:3: error: &lt;none><\/summary>.*<b>apply<\/b> It applies/s,
  );
  expect(body).toContain(`<pre class="command">${log.replace('<', '&lt;')}</pre>`);
});

test('webhooks are managed over HTTP, where a private target needs the setting', async () => {
  const receiver = await scene.receiver();
  const admin = await bearer('root', ['admin']);
  const adding = { method: 'POST', url: '/api/v1/webhooks' };
  const strict = await serve();
  for (const allowPrivate of [false, true])
    expect((await strict.call(adding, admin, { url: receiver.url, allowPrivate })).statusCode).toBe(400);
  const mailto = await strict.call(adding, admin, { url: ' MAILTO:ada@example.org' });
  expect(mailto.json().error.message).toContain('only the operator');

  const { call } = await serve({ PATCHTRAIL_ALLOW_PRIVATE_WEBHOOKS: 'true' });
  const fields = { url: receiver.url, format: 'chat', allowPrivate: true, events: null, query: null };
  const { secret, ...added } = (await call(adding, admin, fields)).json();
  expect(added).toMatchObject({ ...fields, url: new URL('/***', receiver.url).href });
  const misplaced = await call({ ...adding, url: '/api/v1/webhooks/:id/rotate' }, admin, { overlapHours: 0 });
  expect(misplaced.json().error.message).toContain('?overlapHours=');
  const on = (method, action = '') => call({ method, url: `/api/v1/webhooks/:id${action}` }, admin);
  expect((await on('POST', '/test')).json()).toMatchObject({ status: 200, error: null });
  expect((await on('GET', '/attempts')).json().items).toHaveLength(1);
  expect((await on('POST', '/pause')).json().status).toBe('paused');
  expect([secret, (await on('POST', '/rotate')).json().secret]).toEqual([
    expect.stringMatching(/^whsec_/),
    expect.not.stringContaining(secret),
  ]);
  expect((await call({ ...adding, method: 'GET' }, admin)).body).not.toContain('whsec_');
  expect([(await on('DELETE')).statusCode, (await on('GET')).statusCode]).toEqual([204, 404]);
});
