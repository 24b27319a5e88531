import { diff, mail } from '../support/mail.ts';
import { eventually } from '../support/processes.ts';
import { startReceiver } from '../support/receiver.ts';
import { useSite } from '../support/site.ts';

const site = useSite(
  () => [
    mail({ id: 'spam@example.org' }),
    mail({ id: 'file@example.org', headers: { 'Content-Type': 'application/pdf' } }),
    mail({
      id: 'ack@example.org',
      subject: 'Re: retry',
      from: 'Bob Kahn <bob@home.example.org>',
      parents: ['retry-v2-1@example.org'],
      body: 'Acked-by: Bob Kahn <bob@example.org>\n',
    }),
  ],
  { PATCHTRAIL_ALLOW_PRIVATE_WEBHOOKS: '1' },
);

async function listOperations() {
  const { paths } = await site.json('/openapi.json');
  return Object.entries<any>(paths).flatMap(([path, methods]) =>
    Object.entries<any>(methods).map(([method, operation]) => ({ path, method, ...operation })),
  );
}

test('every operation has a summary and an operationId of its own', async () => {
  const operations = await listOperations();
  expect(operations.length).toBeGreaterThan(30);
  expect(
    operations.filter(({ operationId = '', summary }) => !/^[a-z]+[A-Z]\w+$/.test(operationId) || !summary),
  ).toEqual([]);
  expect(new Set(operations.map(({ operationId }) => operationId)).size).toBe(operations.length);
});

test('no query parameter is documented as required, since each has a default', async () => {
  const parameters = (await listOperations()).flatMap((operation) => operation.parameters ?? []);
  expect(parameters.filter((parameter) => parameter.in === 'query' && parameter.required)).toEqual([]);
});

test('every operation that needs no repository answers with its documented status and type', async () => {
  const token = (await site.run(['token', 'create', 'admin', '--scope', 'admin'])).stdout.trim();
  const receiver = await startReceiver();
  const flagged = mail({
    id: 'held@example.org',
    headers: { 'List-Id': '<dev.example.org>', 'X-Spam-Flag': 'YES' },
  });
  await site.run(['deliver', '--list', 'dev'], flagged);
  const { copy } = await eventually(async () =>
    JSON.parse((await site.run(['withheld', 'list', '--json'])).stdout),
  );
  const state = { state: 'accepted' };
  const check = { context: 'build', state: 'success' };
  const bodies = {
    setMessageState: state,
    setSeriesState: state,
    setMessageDelegate: { delegate: 'admin' },
    setSeriesDelegate: { delegate: null },
    triageMatches: { q: 'is:patch', state: 'deferred', dryRun: true },
    setRule: { delegate: 'admin' },
    moveSeries: { project: 'auto' },
    addCorrection: { kind: 'not-landed' },
    addSeriesCorrection: { kind: 'auto' },
    confirmReview: { verdict: 'confirmed' },
    createBundle: { name: 'next', patches: ['retry-v2-0@example.org'] },
    updateBundle: { public: true },
    addMessageCheck: check,
    addSeriesCheck: check,
    findSimilar: { diff: diff() },
    hideMail: { messageIds: ['spam@example.org'] },
    unhideMail: { messageIds: ['spam@example.org'] },
    releaseMail: { copies: [copy], dryRun: true },
    discardMail: { copies: [copy] },
    addWebhook: { url: receiver.url, allowPrivate: true },
    replayWebhookEvents: { failed: true },
  };
  const values = {
    email: 'ada@example.org',
    role: 'authored',
    index: 0,
    copy,
    sender: 'x@example.org',
    id: 1,
    list: 'dev',
    path: 'lib%2F',
    action: 1,
    bundle: 100_000_001,
  };
  const messageIds = { getAttachment: 'file@example.org', confirmReview: 'ack@example.org' };
  // An action can be undone only while no later one has replaced it.
  await site.run(['state', 'lanes-1@example.org', 'rfc']);
  const isRemoval = ({ method }) => Number(method === 'delete');
  const operations = (await listOperations())
    .filter(({ tags }) => !tags.includes('git'))
    .sort((a, b) => isRemoval(a) - isRemoval(b));

  const [documented, answered] = [{}, {}];
  try {
    for (const { path, method, operationId, responses } of operations) {
      const messageId = messageIds[operationId] ?? 'retry-v2-1@example.org';
      const body = JSON.stringify(bodies[operationId]);
      const response = await site.get(
        path.replace(/{(\w+)}/g, (_, name) => values[name] ?? messageId),
        {
          method: method.toUpperCase(),
          headers: { authorization: `Bearer ${token}`, ...(body && { 'content-type': 'application/json' }) },
          body,
        },
      );
      await response.arrayBuffer();
      const status = Object.keys(responses).find((each) => each.startsWith('2'));
      documented[operationId] = [Number(status), Object.keys(responses[status].content ?? {})[0]];
      answered[operationId] = [response.status, response.headers.get('content-type')?.split(';')[0]];
    }
  } finally {
    receiver.close();
  }
  expect(answered).toEqual(documented);
});
