import Type from 'typebox';
import { PatchworkClient, toApiUrl } from '../../src/patchwork/migrate/client.ts';
import { startPatchwork, usePatchwork } from '../support/patchwork-mock.ts';

const patchwork = usePatchwork();
const Project = Type.Object({ id: Type.Integer() });

function connect(options = {}) {
  const waits = [];
  const client = new PatchworkClient(new URL(patchwork.url), {
    wait: async (ms) => waits.push(ms),
    ...options,
  });
  return { client, waits, read: () => client.get('projects/fabric/', Project) };
}

async function readPatches(client) {
  const ids = [];
  for await (const page of client.pages('patches/', Type.Array(Project), { project: '7' }))
    ids.push(...page.map(({ id }) => id));
  return ids;
}

test.each([
  ['https://example.org', 'https://example.org/api/'],
  ['https://example.org/api/1.0/', 'https://example.org/api/'],
  ['https://example.org/api', 'https://example.org/api/'],
  ['https://example.org/patchwork/api/1.2', 'https://example.org/patchwork/api/1.2/'],
  ['https://example.org/api/1.3/patches/?page=2', 'https://example.org/api/1.3/'],
  ['https://example.org/project/fabric/list/', 'https://example.org/api/'],
])('finds the API from %s', (typed, api) => expect(toApiUrl(new URL(typed)).href).toBe(api));

test('reads every page from its own host, with its filters, name and token', async () => {
  patchwork.patches = [1, 2, 3, 4, 5].map((id) => ({ id }));
  const { client, waits } = connect({ token: 'secret', pauseMs: 30 });
  expect(await readPatches(client)).toEqual([1, 2, 3, 4, 5]);
  expect(waits).toEqual([30, 30, 30]);
  expect(patchwork.requests[2]).toMatchObject({
    query: '?project=7&per_page=250&page=3',
    headers: { authorization: 'Token secret', 'user-agent': expect.stringContaining('patchtrail') },
  });
});

test('refuses pages that go in a circle', async () => {
  patchwork.intercept = (_, response) => response.writeHead(200, { link: '<?page=2>; rel="next"' }).end('[]');
  await expect(readPatches(connect().client)).rejects.toThrow('to link to page 3');
});

test('waits as long as Retry-After says, and otherwise longer each time', async () => {
  const failures = [
    (response) => response.writeHead(429, { 'retry-after': '120' }).end(),
    (response) => response.destroy(),
    (response) => response.writeHead(502).end(),
  ];
  patchwork.intercept = (_, response) => failures.shift()?.(response);
  const { read, waits } = connect();
  expect(await read()).toMatchObject({ id: 7 });
  expect(waits).toHaveLength(3);
  expect(waits[0]).toBeGreaterThan(110_000);
  expect(waits[2]).toBeGreaterThanOrEqual(waits[1]);
});

test('gives up on an answer that never ends', async () => {
  patchwork.intercept = (_, response) => response.writeHead(200).write('[') || true;
  await expect(connect({ timeoutMs: 20, maxTries: 2 }).read()).rejects.toThrow(
    /after 2 tries: no whole answer/,
  );
});

test.each([
  ['is too large', 200, `"${'x'.repeat(200)}"`, 'over the limit of 100 bytes'],
  ['is a page', 200, '<html>Log in', 'expected JSON'],
  ['has another shape', 200, '{"id":"7"}', '"/id" must be integer'],
  ['is a refusal', 403, '', 'status 403'],
])('does not ask again when the answer %s', async (_, status, body, message) => {
  patchwork.intercept = (_url, response) => response.writeHead(status).end(body);
  await expect(connect({ maxBytes: 100 }).read()).rejects.toThrow(message);
  expect(patchwork.requests).toHaveLength(1);
});

test('follows a redirect only on its own server', async () => {
  const other = await startPatchwork();
  const redirectTo = (location) => (url, response) =>
    url.pathname.includes('fabric') && response.writeHead(302, { location }).end();
  try {
    const { client, read } = connect({ token: 'secret' });
    patchwork.intercept = redirectTo('/api/projects/7/');
    expect(await read()).toMatchObject({ id: 7 });
    patchwork.intercept = redirectTo(`${other.url}projects/7/`);
    await expect(read()).rejects.toThrow('redirects to');
    await client.download(`${other.url}projects/7/`);
    expect(other.requests).toEqual([]);
  } finally {
    await other.close();
  }
});
