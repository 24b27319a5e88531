import { HOSTILE_MAILS, ODD_ID } from '../support/hostile.ts';
import { useSite } from '../support/site.ts';

const site = useSite(() => HOSTILE_MAILS, {
  PATCHTRAIL_RATE_LIMIT: '3',
  PATCHTRAIL_TRUST_PROXY: '127.0.0.1',
});
const ids = ({ items }) => items.map(({ messageId, key }) => (messageId ?? key).split('@')[0]);

test('one query tells which patch removed a name, who signed it off and what reviewers said', async () => {
  const page = await site.json('/search?q=removed:tbl_size');
  expect(page).toMatchObject({ total: 1, next: null });
  expect(page.items[0].reviews).toMatchObject([{ key: 'Acked-by', source: 'num-ports-ack@example.org' }]);
  expect((await site.json('/messages/num-ports@example.org')).trailers).toContainEqual(
    expect.objectContaining({ key: 'Signed-off-by', email: 'chen@example.org' }),
  );
});

test('a record is the same in the API and on the command line', async () => {
  for (const id of [ODD_ID, 'retry-v2-0@example.org', 'pull-1.4@example.org', 'html@example.org']) {
    const { stdout } = await site.run(['show', '--json', id]);
    expect(await site.json(`/messages/${encodeURIComponent(id)}`)).toEqual(JSON.parse(stdout));
  }
});

test('raw mail and diffs are exact, and are never markup', async () => {
  const path = `/api/v1/messages/${encodeURIComponent(ODD_ID)}`;
  const raw = await site.get(`${path}/raw`);
  expect(raw.headers.get('content-type')).toMatch(/^text\/plain/);
  expect(Buffer.from(await raw.arrayBuffer())).toEqual(HOSTILE_MAILS[0]);
  expect(await (await site.get(`${path}/diff`)).text()).toMatch(/^diff --git .*\n }\n$/s);
});

test('an attachment is a download with a harmless name', async () => {
  const { attachments } = await site.json('/messages/html@example.org');
  const { headers } = await site.get(
    `/api/v1/messages/html@example.org/attachments/${attachments.length - 1}`,
  );
  expect(Object.fromEntries(headers)).toMatchObject({
    'content-type': 'application/octet-stream',
    'x-content-type-options': 'nosniff',
    'content-disposition': expect.stringMatching(/^attachment; filename="\w[\w.-]*\.svg"$/),
  });
});

test('a thread comes in reading order', async () => {
  const { items } = await site.json('/threads/retry-backoff@example.org');
  expect(items.slice(0, 5).map(({ messageId, depth }) => `${depth} ${messageId.split('@')[0]}`)).toEqual([
    '0 retry-v1-0',
    '1 retry-v1-1',
    '1 retry-v1-2',
    '2 retry-backoff',
    '3 retry-backoff-answer',
  ]);
});

test('a series has its revisions, its mbox and what changed', async () => {
  const series = await site.json('/series/retry-v2-2@example.org');
  expect(series).toMatchObject({ key: 'retry-v2-0@example.org', complete: true, version: 2 });
  expect(series.revisions.map(({ version }) => version)).toEqual([1, 2]);
  const mbox = await (await site.get('/api/v1/series/retry-v2-2@example.org/mbox')).text();
  expect(mbox.match(/^Tested-by: Dana/gm)).toHaveLength(3);
  const { items } = await site.json('/series/retry-v2-0@example.org/diff');
  expect(items[1]).toMatchObject({ change: 'changed', interdiff: expect.stringMatching(/^\+\+/m) });
  expect(ids(await site.json('/series?q=from:dana is:patch'))).toEqual(['lanes-1']);
  expect((await site.json('/series/lanes-1@example.org')).missing).toEqual([2]);
});

test('people, lists and activity are counted', async () => {
  expect(await site.json('/people/ADA@example.org')).toMatchObject({ name: 'Ada Okafor', authored: 6 });
  expect(ids(await site.json('/people/farah@example.org/acked'))).toEqual(['num-ports']);
  expect((await site.json('/lists')).items).toMatchObject([
    { name: 'dev', messages: 2 },
    { name: 'fabric-dev', messages: 22 },
  ]);
  expect((await site.json('/activity?list=dev')).items).toEqual([
    { month: '2020-03', messages: 2, patches: 1 },
  ]);
});

test.each([
  ['/search?q=a+(b', 400, 'bad_query', /never closed/],
  [`/search?q=${'%C3%A9'.repeat(9000)}`, 400, 'bad_query', /16 KB/],
  ['/search?limit=0', 400, 'bad_request', /limit/],
  ['/search?cursor=x', 400, 'bad_request', /cursor/],
  ['/search?list=none', 404, 'not_found', /no list named/],
  ['/messages/none', 404, 'not_found', /no mail with/],
  ['/messages/%00', 404, 'not_found', /no mail with/],
  ['/messages/%zz', 400, 'bad_request', /valid/],
  ['/series/lid-question@example.org', 404, 'not_found', /in no series/],
  ['/no/such/route/here', 404, 'not_found', /nothing at/],
])('errors have one shape (%#)', async (path, status, code, message) => {
  const response = await site.get(`/api/v1${path}`);
  expect(response.status).toBe(status);
  expect(await response.json()).toMatchObject({
    error: { status, code, message: expect.stringMatching(message) },
  });
});

test('an unchanged answer is not sent again', async () => {
  const etag = (await site.get('/api/v1/lists')).headers.get('etag');
  expect((await site.get('/api/v1/lists', { headers: { 'if-none-match': etag } })).status).toBe(304);
});

test('a client past the rate limit is told when to return, and health checks still answer', async () => {
  const get = (path) => site.get(path, { headers: { 'x-forwarded-for': '192.0.2.1' } });
  for (let sent = 0; sent < 3; sent++) expect((await get('/api/v1/lists')).status).toBe(200);
  const refused = await get('/api/v1/lists');
  expect((await refused.json()).error.code).toBe('too_many_requests');
  expect(Number(refused.headers.get('retry-after'))).toBeGreaterThan(0);
  expect((await get('/healthz')).status).toBe(200);
});

test('the OpenAPI document describes the API alone', async () => {
  const paths = Object.keys((await site.json('/openapi.json')).paths);
  expect(paths).toContain('/api/v1/series/{messageId}/diff');
  expect(paths.filter((path) => !path.startsWith('/api/v1/'))).toEqual([]);
});

test('escape sequences never reach the terminal', async () => {
  for (const args of [
    ['search', 'hostile'],
    ['search', '--json', 'hostile'],
    ['show', ODD_ID],
  ]) {
    const { stdout } = await site.run(args);
    expect(stdout).toContain('hostile');
    expect(stdout).not.toMatch(/[\x07\x1b\u009b\u202e]/);
  }
});

test('a misspelt parameter is refused, and does not list the whole archive', async () => {
  expect((await site.json('/search?query=leak')).error).toMatchObject({
    status: 400,
    message: expect.stringContaining('query'),
  });
});
