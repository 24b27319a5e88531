import { chmodSync, existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { patchtrail, startDaemon } from '../support/cli.ts';
import { deliverThroughFaults } from '../support/delivery-ordeal.ts';
import { diff, mail, patchBody } from '../support/mail.ts';
import { canRunPostfix, startPostfix } from '../support/postfix.ts';
import { newSchema } from '../support/postgres.ts';
import { eventually, freePort, startProcess } from '../support/processes.ts';

const post = (id, { headers = {}, ...rest }: any = {}) =>
  mail({ id, headers: { To: 'dev@example.org', 'List-Id': '<dev.example.org>', ...headers }, ...rest });
const withPostfix = canRunPostfix ? describe : describe.skip;

let folder;
const cleanUps = [];
beforeEach(() => chmodSync((folder = mkdtempSync('/tmp/delivery-')), 0o755));
afterEach(async () => {
  for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
  rmSync(folder, { recursive: true, force: true });
});

async function serve(env) {
  const daemon = await startDaemon(env);
  cleanUps.push(() => daemon.stop());
  const raw = async (id) => (await daemon.get(`/dev/${id}/raw`)).text();
  return { ...daemon, raw };
}

test('deliver stores a searchable mail without a daemon, and refuses what it can never take', async () => {
  const env = { PATCHTRAIL_DATA: folder };
  const deliver = (input) => patchtrail(['deliver', '--list', 'dev'], { env, input });
  const raw = post('a@example.org', {
    body: 'Text.\n\nFrom here on Mon Mar  2 10:00:00 2020\n>From there\n',
  });
  expect(await deliver(`From ada@example.org  Mon Mar  2 10:00:00 2020\n${raw.toString()}`)).toMatchObject({
    status: 0,
    stdout: '',
    stderr: '',
  });
  const [shown, empty, personal] = await Promise.all([
    patchtrail(['show', 'a@example.org', '--raw'], { env }),
    deliver(''),
    deliver(mail({ id: 'private@example.org' })),
  ]);
  expect(shown.stdout).toBe(raw.toString());
  expect(empty).toMatchObject({
    status: 65,
    stderr: expect.stringContaining('expected a mail, got nothing'),
  });
  expect(personal).toMatchObject({
    status: 67,
    stderr: expect.stringContaining('does not name the list dev'),
  });
});

test("what is the operator's or the database's fault makes a mail server try again", async () => {
  const down = { DATABASE_URL: `postgres://patchtrail@127.0.0.1:${await freePort()}/postgres` };
  const cases = [
    [['deliver'], down],
    [['import', '--list', 'dev', '-'], down],
    [['deliver'], { PATCHTRAIL_DATA: `${folder}/mistyped` }],
    [['deliver'], { PATCHTRAIL_DATA: folder, PATCHTRAIL_KEEP_NO_ARCHIVE: 'perhaps' }],
    [['deliver', '--lists', 'dev'], { PATCHTRAIL_DATA: folder }],
  ];
  const runs = await Promise.all(
    cases.map(([args, env]) => patchtrail(args, { env, input: post('a@example.org') })),
  );
  expect(runs.map(({ status, stderr }) => [status, stderr !== ''])).toEqual(cases.map(() => [75, true]));
  expect(existsSync(`${folder}/mistyped`)).toBe(false);
});

withPostfix('Postfix', () => {
  test('it delivers by pipe and by LMTP, and the alias stays private', async () => {
    const lmtpPort = await freePort();
    const env = {
      DATABASE_URL: await newSchema(process.env.TEST_POSTGRES_URL),
      PATCHTRAIL_DATA: folder,
      PATCHTRAIL_LIST: 'dev',
    };
    const daemon = await serve({ ...env, PATCHTRAIL_LMTP_PORT: `${lmtpPort}` });
    const postfix = await startPostfix({ lmtpPort, env });
    cleanUps.push(() => postfix.close());
    const body = `.\n..dots\nFrom me\n\n${patchBody(diff())}`;
    for (const way of ['pipe', 'lmtp']) {
      const send = (raw) =>
        postfix.send(raw, `secret@${way}.example.org`, `dev-bounces+secret=${way}.example.org@example.org`);
      await send(post(`${way}@example.org`, { subject: '[PATCH] port: count', body }));
      await send(post('both@example.org'));
      await send(mail({ id: `private-${way}@example.org` }));
    }
    await eventually(async () => {
      expect(postfix.deliveries('sent')).toHaveLength(4);
      expect(postfix.deliveries('bounced').filter((line) => line.includes('to=<secret@'))).toHaveLength(2);
      expect(await daemon.find()).toEqual(['both@example.org', 'lmtp@example.org', 'pipe@example.org']);
    });
    for (const way of ['pipe', 'lmtp']) {
      const raw = (await daemon.raw(`${way}@example.org`)).replaceAll('\r', '');
      expect(raw).toContain('by mail.example.org (Postfix)');
      expect(raw).not.toContain('secret');
      expect(raw).toContain('\n\n.\n..dots\n');
    }
    expect(await daemon.find('is:patch')).toHaveLength(2);
  });

  test('no mail is lost, doubled or bounced through kills and a crash of the database', async () => {
    const count = 60;
    const result = await deliverThroughFaults({ count, piped: 3, kills: 1 });
    expect(result).toMatchObject({ acknowledged: count, lost: 0, bounced: 0, mails: count, events: count });
  });
});

test("Mailman's HyperKitty plugin archives its posts, and links to them", async () => {
  const env = { PATCHTRAIL_DATA: `${folder}/data` };
  const created = await patchtrail(['token', 'create', 'mailman', '--scope', 'deliver', '--list', 'dev'], {
    env,
  });
  const daemon = await serve(env);
  const utf8 = { 'Content-Type': 'text/plain; charset=utf-8', 'Content-Transfer-Encoding': '8bit' };
  const files = [
    mail({
      id: 'a/b@example.org',
      subject: '[PATCH] port: count',
      headers: utf8,
      body: `Grüße\n${patchBody(diff())}`,
    }),
    mail({ id: 'reply@example.org', parents: ['a/b@example.org'], headers: { 'X-Spam-Status': 'No' } }),
  ].map((raw, at) => (writeFileSync(`${folder}/${at}.eml`, raw), `${folder}/${at}.eml`));
  mkdirSync(`${folder}/mailman`);
  const script = fileURLToPath(new URL('../support/post-to-mailman.py', import.meta.url));
  const args = [script, `${folder}/mailman`, daemon.url, created.stdout.trim(), ...files];
  const mailman = startProcess('/usr/bin/python3', args, { env: { LANG: 'C.UTF-8' }, cwd: folder });
  if ((await mailman.ended) !== 0) throw new Error(mailman.stderr());

  const { links, held } = JSON.parse(mailman.stdout().toString());
  expect(held).toBe(0);
  await eventually(async () => expect(await daemon.find()).toEqual(['a/b@example.org', 'reply@example.org']));
  expect(await daemon.find('is:patch')).toEqual(['a/b@example.org']);
  expect(links[0]).toBe(`<${daemon.url}/dev/a%2Fb@example.org/>`);
  expect(await (await fetch(links[0].slice(1, -1))).text()).toContain('Grüße');
});
