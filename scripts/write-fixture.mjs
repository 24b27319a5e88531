// Has a release write an archive with every kind of event and durable row, and saves it in test/fixtures/formats with
// the release's own answers. usage: node scripts/write-fixture.mjs FORMAT BUILT_CHECKOUT_OF_THE_RELEASE
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire, register } from 'node:module';
import { join, resolve } from 'node:path';
import { gzipSync } from 'node:zlib';

const [format, checkout] = [Number(process.argv[2]), process.argv[3]];
register('../bench/support/typescript-hook.mjs', import.meta.url);
process.env.TEST_COMMAND = resolve(checkout, 'dist/src/cli/main.js');
const support = (name) => import(`../test/support/${name}.ts`);
const { patchtrail, startDaemon } = await support('cli');
const { SECRET, startDovecot } = await support('dovecot');
const { diff, mail, mbox, patchBody, series, TOO_DEEP } = await support('mail');
const { startPatchwork, toPatchworkMail } = await support('patchwork-mock');
const { startPostgres } = await support('postgres');
const { eventually } = await support('processes');
const { startReceiver } = await support('receiver');
const { createRepository } = await support('repository');
const { createSampleRepository, RETIMED, TRACED } = await support('sample-repository');
const { startSmtp } = await support('smtp');

const FOLDER = '/tmp/patchtrail-fixture';
const PUBLIC_URL = 'https://lists.example.org';
rmSync(FOLDER, { recursive: true, force: true });
mkdirSync(FOLDER);
const [dovecot, postgres, smtp, patchwork] = await Promise.all(
  [startDovecot, startPostgres, startSmtp, startPatchwork].map((start) => start()),
);
const receiver = await startReceiver();
let daemon;
async function stopServers() {
  receiver.close();
  await Promise.all([daemon?.stop(), dovecot.close(), postgres.close(), smtp.stop(), patchwork.close()]);
}
process.once('uncaughtException', (error) => void stopServers().then(() => Promise.reject(error)));
writeFileSync(join(FOLDER, 'mailmap'), '<grace@example.org> <grace@home.example.org>\n');
const env = {
  PATCHTRAIL_DATA: join(FOLDER, 'data'),
  PATCHTRAIL_PUBLIC_URL: PUBLIC_URL,
  PATCHTRAIL_MAILMAP: join(FOLDER, 'mailmap'),
  SMTP_URL: `smtp://127.0.0.1:${smtp.port}`,
  SMTP_FROM: 'patches@example.org',
  USER: 'max',
};

async function run(line, options = {}) {
  const { status, stdout, stderr } = await patchtrail(line.split(' '), { env, ...options });
  // An import that sets mail aside says so with status 1.
  if (status !== 0 && !stderr.includes('set aside')) throw new Error(`${line}: ${stderr}`);
  return line.endsWith('--json') ? JSON.parse(stdout) : stdout;
}
const add = (mails, list = 'dev') => run(`import --notify --list ${list} -`, { input: mbox(mails) });
const reply = (id, from, body, parent = 'port-1@example.org') =>
  mail({
    id: `${id}@example.org`,
    from,
    subject: 'Re: port',
    parents: [...new Set(['port-0@example.org', parent])],
    body,
  });

const repo = createSampleRepository(join(FOLDER, 'repo'));
const patch = (id, title, change, more = '') =>
  mail({ id: `${id}@example.org`, subject: `[PATCH] ${title}`, body: `${more}${patchBody(change)}` });
const GRACE = 'Grace Hopper <grace@example.org>';

const tokens = {};
for (const [name, scopes] of Object.entries({ max: 'admin', ci: 'read,checks', former: 'read' }))
  tokens[name] = (await run(`token create ${name} --scope ${scopes} --json`)).token;
await run('token revoke former');
const { secret } = await run(`webhook add ${receiver.url} --allow-private --json`);
await run('webhook test 1');
await run('webhook pause 1');
if (format >= 2) {
  await run(`webhook add ${receiver.url} --allow-private --format chat`);
  await run('webhook add mailto:max@example.org --events series.completed,review.added');
  await run('webhook add mailto:max@example.org --format digest');
  for (const id of [2, 3, 4]) await run(`webhook pause ${id}`);
}
await run(`repo add --list dev ${repo.folder}`);
await add([
  ...series('port'),
  patch('trace', 'link: trace', repo.diffOf(TRACED)),
  patch('wrapped', 'clock: retime', repo.diffOf(RETIMED).replaceAll('\t', '  ').replaceAll('\n  ', '\n')),
  patch('fix', 'uart: mend it', diff('src/port.c'), 'Based-on: <trace@example.org>\n'),
  mail({ id: 'gone@example.org' }),
  mail({ id: 'log@example.org', headers: { 'Content-Type': 'application/octet-stream; name=log' } }),
  mail({ id: 'orphan@example.org', parents: ['lost@example.org'] }),
  mail({ id: 'deep@example.org', ...TOO_DEEP }),
]);
await add([
  reply('review', GRACE, `Reviewed-by: ${GRACE}\n`),
  reply('report', GRACE, 'Tested-by: Ken Adler <ken@example.org>\n', 'port-2@example.org'),
]);
await add([reply('thanks', GRACE, 'Thanks.\n', 'port-0@example.org')]);
await add([series('port')[1]], 'next');
await add(series('port', { version: 2 }));
await run('remove gone@example.org');
await run('state port-1@example.org rejected --note Slow');
await run('repo sync');
const commit = repo.landTrace();
await run('repo sync');

if (format >= 2) {
  const resent = {
    subject: '[PATCH v3 2/2] port: rework part 2 of the driver',
    date: '3 Mar 2020 10:00 +0000',
  };
  const parents = ['port-v2-0@example.org', 'port-v2-2@example.org'];
  await add([mail({ id: 'resent@example.org', ...resent, parents, body: patchBody(diff('src/port-2.c')) })]);
  const remark = {
    id: 'remark@example.org',
    from: GRACE,
    subject: 'Re: clock',
    body: 'Why is this needed?\n',
  };
  await add([mail({ ...remark, date: '4 Mar 2020 10:00 +0000', parents: ['wrapped@example.org'] })]);
  await add([mail({ id: 'orphan@example.org', body: 'Other text.\n' })]);
  const [copy] = /\d+(?= +different)/.exec(await run('copies orphan@example.org'));
  await run(`copies orphan@example.org --choose ${copy}`);
  await run('delegate port-1@example.org ci');
  await run('rule add --list dev src/clock.c max');
  await run('correct port-v2-1@example.org not-landed');
  await run('retest port-v2-1@example.org --context build');
  await run('state fix@example.org deferred');
  await run(`undo ${(await run('history fix@example.org --json')).action}`);
  patchwork.patches = [toPatchworkMail(11, series('ring', { count: 1 })[1], { state: 'accepted' })];
  await run(`migrate-patchwork ${patchwork.url} --project fabric --list dev`);
  const epoch = createRepository(join(FOLDER, 'epoch'));
  epoch.git(['checkout', '-q', '-b', 'master']);
  epoch.commit('mail', { m: mail({ id: 'followed@example.org' }) });
  await run(`follow add --list dev ${epoch.folder}/.git`);
  await run('follow sync');
  // A digest is due once a day, which is too long to wait for.
  const { DatabaseSync } = createRequire(import.meta.url)('@photostructure/sqlite');
  await run('webhook resume 4');
  const file = new DatabaseSync(join(FOLDER, 'data/archive.sqlite'));
  file.exec("update webhooks set next_digest = 1 where format = 'digest'");
  file.close();
}

const listed = mail({ id: 'polled@example.org', headers: { 'List-Id': '<dev.example.org>' } });
await dovecot.append([listed, mail({ id: 'private@example.org' })]);
const mailbox = { IMAP_URL: dovecot.url(), IMAP_PASSWORD: SECRET, PATCHTRAIL_LIST: 'dev' };
daemon = await startDaemon({ ...env, ...mailbox });
async function call(method, path, body) {
  const headers = {
    authorization: `Bearer ${tokens.max}`,
    ...(body && { 'content-type': 'application/json' }),
  };
  const response = await daemon.get(path, { method, headers, body: body && JSON.stringify(body) });
  if (!response.ok) throw new Error(`${method} ${path}: ${await response.text()}`);
  return response.json();
}
await call('POST', '/api/v1/messages/port-1@example.org/checks', { context: 'build', state: 'fail' });
const paths = ['events?limit=1000', 'search?limit=100', 'lists', 'webhooks', `commits/${commit}`];
for (const id of ['port-1', 'port-v2-1', 'trace'])
  for (const part of ['', '/state', '/checks']) paths.push(`messages/${id}@example.org${part}`);
const asked = [...paths, 'series/port-0@example.org'].map((path) => `/api/v1/${path}`);
if (format >= 2) {
  await call('POST', '/api/v1/bundles', { name: 'next', list: 'dev', patches: ['port-1@example.org'] });
  const [first, second] = await call('GET', '/api/patches/?project=dev&q=port');
  await call('PATCH', `/api/patches/${first.id}/`, { archived: true, related: [second.id] });
  await call('PATCH', '/api/projects/dev/', { web_url: 'https://example.org/' });
  const form = await daemon.get('/_/sign-in');
  const [, _csrf] = /name="_csrf" value="([^"]+)"/.exec(await form.text());
  const headers = { cookie: form.headers.getSetCookie()[0].split(';')[0] };
  const body = new URLSearchParams({ _csrf, token: tokens.max });
  await daemon.get('/_/sign-in', { method: 'POST', redirect: 'manual', headers, body });
  await eventually(() => smtp.taken[0].raw);
  await run('webhook pause 4');
  asked.push('/api/v1/bundles', '/api/v1/lists/dev/rules', '/api/v1/series/port-0@example.org/history');
  asked.push('/api/v1/series/fix@example.org/history', '/api/v1/messages/port-v2-1@example.org/corrections');
  for (const name of ['projects', 'patches', 'covers', 'series', 'people', 'users', 'events', 'bundles'])
    asked.push(`/api/1.3/${name}/?per_page=250`);
}
await eventually(() => call('GET', '/api/v1/messages/polled@example.org'));
await daemon.stop();

// The answers come from a server that changes nothing any more.
daemon = await startDaemon(env, ['run', '--role', 'api']);
const answers = {};
for (const path of asked) answers[path] = await call('GET', path);

const save = (name, bytes) => writeFileSync(`test/fixtures/formats/${format}.${name}.gz`, gzipSync(bytes));
await run(`backup ${FOLDER}/backup.sqlite`);
await run(`restore ${FOLDER}/backup.sqlite`, { env: { DATABASE_URL: postgres.url } });
const dump = execFileSync('pg_dump', ['--inserts', '--no-owner', postgres.url], { encoding: 'utf8' });
save('sqlite', readFileSync(`${FOLDER}/backup.sqlite`));
// Each test loads the dump into a schema of its own, and not through psql.
save('postgres.sql', dump.replaceAll(/\bpublic\./g, '').replaceAll(/^(?:\\|SELECT .*search_path).*\n/gm, ''));
save('json', JSON.stringify({ publicUrl: PUBLIC_URL, tokens, secret, commit, answers }));

await stopServers();
rmSync(FOLDER, { recursive: true });
