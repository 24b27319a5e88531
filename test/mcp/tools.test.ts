// The official client, against the real daemon and the real command.
import { join } from 'node:path';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { environment, MAIN, patchtrail, startDaemon } from '../support/cli.ts';
import { discussCounting, LINE, startProject } from '../support/discussed.ts';
import { mail } from '../support/mail.ts';
import { createRepository } from '../support/repository.ts';
import { useSite } from '../support/site.ts';

let [repo, landed, token, privateSite]: any[] = [];
const site = useSite((folder) => {
  startProject((repo = createRepository(join(folder, 'repo'))));
  const aside = mail({
    id: 'aside@example.org',
    parents: ['fix@example.org'],
    subject: 'A deadlock',
    body: 'Beware of philosophers.\n',
  });
  return [...(landed = discussCounting(repo)).mails, aside];
});
const privateEnv = () => ({ ...site.env, PATCHTRAIL_PRIVATE: 'yes' });

beforeAll(async () => {
  await site.run(['repo', 'add', '--list', 'dev', '--publish', repo.folder]);
  await site.run(['repo', 'sync']);
  token = (await site.run(['token', 'create', 'agent', '--scope', 'read'])).stdout.trim();
  privateSite = await startDaemon(privateEnv(), ['run', '--role', 'api']);
});
afterAll(() => privateSite.stop());

const overHttp = (url, headers = {}) =>
  new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit: { headers } });
const overStdio = (env) =>
  new StdioClientTransport({
    command: process.execPath,
    args: [MAIN, 'mcp'],
    env: environment(env),
    cwd: site.folder,
  });

async function withClient(transport, work, options = {}) {
  const client = new Client({ name: 'test', version: '1' }, options);
  await client.connect(transport);
  await work(client, async (name, args) => {
    const { content, isError }: any = await client.callTool({ name, arguments: args });
    return `${isError ? 'Error: ' : ''}${content[0].text}`;
  }).finally(() => client.close());
}

const CALLS = {
  find_discussions: [
    { query: 'counting packets', list: 'dev' },
    /\nDiscussion: port: count the packets <.*accepted as \w{12}.*\/T\/$/s,
  ],
  read_discussion: [
    { id: 'remark@example.org', scope: 'series' },
    /\n {2}Use the increment operator.*#5 Grace/s,
  ],
  why: [
    { about: `src/port.c:${LINE}` },
    /Patch <v2@example.org>.*Remarks on these lines:\n- Grace Hopper.*changed in v2/s,
  ],
  queue: [{ path: 'src/port.c', list: 'dev' }, /Open series: 1\n\nSeries: port: lock the lanes/],
  series: [
    { id: 'v2@example.org', all_remarks: true },
    /git fetch http\S+ refs\/series\/v2@example.org\/head.*Use the increment/s,
  ],
  compare_revisions: [
    { id: 'v2@example.org' },
    /\n- Grace Hopper.*Use the increment.*\nPatch: port.*-\+\t\tp->tx_packets\[0\] \+= 1;/s,
  ],
  find_similar: [
    { diff: '--- a/src/port.c\n+++ b/src/port.c\n@@ -1,0 +1 @@\n+\tp->tx_packets[2]++;\n' },
    /count the packets/,
  ],
};

test.each([
  ['HTTP', () => overHttp(site.url), {}],
  [
    "HTTP, in the protocol's newest revision",
    () => overHttp(site.url),
    { versionNegotiation: { mode: 'auto' } },
  ],
  ['HTTP, on a private archive', () => overHttp(privateSite.url, { authorization: `Bearer ${token}` }), {}],
  ['standard input and output', () => overStdio(site.env), {}],
  ['standard input and output, on a private archive', () => overStdio(privateEnv()), {}],
])('every tool is listed, read-only, and answers over %s', (_, transport, options) =>
  withClient(
    transport(),
    async (client, call) => {
      const { tools } = await client.listTools();
      expect(tools.map(({ name, annotations }) => [name, annotations.readOnlyHint])).toEqual(
        Object.keys(CALLS).map((name) => [name, true]),
      );
      for (const [name, [args, expected]] of Object.entries<any>(CALLS)) {
        const text = await call(name, args);
        expect(text).toMatch(expected);
        expect(text).toMatch(/^\[Strangers wrote .*https?:\/\/127/s);
        expect(text).not.toMatch(/^#9/m);
      }
    },
    options,
  ),
);

test('a search names the mail that matched, if its subject is not the title', () =>
  withClient(overHttp(site.url), async (_, call) => {
    expect(await call('find_discussions', { query: 'philosophers' })).toMatch(
      /lock the lanes.*\n {2}In: A deadlock\n/s,
    );
  }));

test('a mistake is told to the agent', () =>
  withClient(overHttp(site.url), async (_, call) => {
    expect(await call('find_discussions', { query: 'is:nothing' })).toMatch(/^Error: expected one of patch/);
    expect(await call('queue', { list: 'devel' })).toBe(
      'Error: the archive has no list "devel"; it has dev, fabric-dev',
    );
    expect(await call('series', { id: 'none@example.org' })).toMatch(/^Error: the archive has no mail/);
    expect(await call('queue', { limit: 5000 })).toMatch(/^Error: .*limit/);
    const [, cursor] = /call again with cursor (\S+)$/.exec(await call('queue', { limit: 1 }));
    expect(await call('queue', { limit: 1, cursor })).not.toBe(await call('queue', { limit: 1 }));
  }));

test('a private archive asks for its token, and no archive answers another site or a batch', async () => {
  const call = { jsonrpc: '2.0', id: 1, method: 'tools/list' };
  const post = async ({ get }, body, more = {}) => {
    const headers = {
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
      ...more,
    };
    return (await get('/mcp', { method: 'POST', headers, body: JSON.stringify(body) })).status;
  };
  expect([await post(site, call), await post(privateSite, call), await post(site, [call, call])]).toEqual([
    200, 401, 400,
  ]);
  expect(await post(site, call, { origin: 'https://evil.example.org' })).toBe(403);
});

test('the commands answer from the archive, from a checkout, and from a server', async () => {
  const about = `src/port.c:${LINE}`;
  const { stdout } = await site.run(['why', about]);
  expect(stdout).toMatch(new RegExp(`Commit ${landed.commit.slice(0, 12)}.*Use the increment`, 's'));
  expect((await site.run(['show', about])).stdout).toBe(stdout);
  expect((await site.run(['show', 'v1@example.org', '--thread'])).stdout).toContain(
    'answers #2 (Grace Hopper)',
  );
  expect((await site.run(['similar'], CALLS.find_similar[0]['diff'])).stdout).toContain(
    'port: count the packets',
  );
  expect((await site.run(['queue', '--function', 'port_4', '--json'])).stdout).toContain(
    '"key":"fix@example.org"',
  );

  const checkout = createRepository(join(site.folder, 'checkout'));
  checkout.git(['pull', '--quiet', repo.folder]);
  checkout.commit('Local work', { 'src/port.c': `// One.\n// Two.\n${landed.text}` });
  const ask = (env) =>
    patchtrail(['why', `src/port.c:${LINE + 2}`, '--server', privateSite.url, '--json'], {
      cwd: checkout.folder,
      env,
    });
  expect(JSON.parse((await ask({ PATCHTRAIL_TOKEN: token })).stdout)).toMatchObject({
    messageId: 'v2@example.org',
    lines: [LINE + 2],
    remarks: [{ mark: 'changed' }],
  });
  const shallow = join(site.folder, 'shallow');
  repo.git(['clone', '--quiet', '--depth=1', `file://${repo.folder}`, shallow]);
  const range = ['why', `src/port.c:${LINE - 1}-${LINE + 1}`, '--server', site.url, '--json'];
  expect(JSON.parse((await patchtrail(range, { cwd: shallow })).stdout)).toMatchObject({
    messageId: 'v2@example.org',
    lines: [LINE, LINE + 1],
    others: [{ title: 'Start', lines: [LINE - 1] }],
  });
  expect(await ask({})).toMatchObject({ status: 1, stderr: expect.stringContaining('needs a token') });
});
