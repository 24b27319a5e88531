import { SettingError } from '../../src/settings/error.ts';
import { readSettings } from '../../src/settings/settings.ts';
import { useScene } from '../support/scene.ts';

const scene = useScene();
const MAILBOX = { IMAP_URL: 'imaps://ada@mail.example.org/INBOX', IMAP_PASSWORD: 'hunter2' };
const ENTRY = '[[mailboxes]]\nurl = "imaps://ada@mail.example.org"\npassword = "hunter2"\n';
const mailboxOf = async (env) => (await readSettings({ ...MAILBOX, ...env })).mailboxes[0];
const fromFile = (content) => readSettings({ PATCHTRAIL_CONFIG: scene.file('config.toml', content) });

async function refusal(reading) {
  const error = await reading.catch((thrown) => thrown);
  expect(error).toBeInstanceOf(SettingError);
  expect(error.message).not.toContain('hunter2');
  return error.message;
}

describe('the environment', () => {
  test('a refusal says what was expected and what was given', async () => {
    expect(await refusal(readSettings({ PATCHTRAIL_PORT: 'http' }))).toBe(
      'PATCHTRAIL_PORT: expected a port from 0 to 65535, got "http"',
    );
  });

  test('an empty variable counts as unset', async () => {
    expect(await readSettings({ PATCHTRAIL_PORT: '', REDIS_URL: ' ', IMAP_URL: '' })).toMatchObject({
      host: '127.0.0.1',
      port: 7480,
      redisUrl: undefined,
      mailboxes: [],
    });
  });

  // Node 20's --env-file gives such names after a line of spaces, and at the start of a file with a BOM.
  test.each(['  \nPATCHTRAIL_PRIVATE', '\ufeffPATCHTRAIL_PRIVATE'])(
    '%j keeps an archive private',
    async (name) => {
      const daemon = await scene.daemon({ [name]: 'true' }, ['run', '--role', 'api']);
      expect((await daemon.get('/api/v1/search')).status).toBe(401);
    },
  );

  test('a URL is decoded, and names the mailbox without its password', async () => {
    const IMAP_URL = 'imaps://ada%40example.org:p%23ss@Mail.example.org/Lists/Entw%C3%BCrfe/\r';
    const mailbox = await mailboxOf({ IMAP_URL, IMAP_PASSWORD: '' });
    expect(mailbox).toMatchObject({
      host: 'mail.example.org',
      port: 993,
      user: 'ada@example.org',
      path: 'Lists/Entwürfe',
      credential: { password: 'p#ss' },
      lists: [{ name: 'openib-general' }],
    });
    expect(mailbox.name).not.toContain('p%23ss');
  });

  test.each([
    ['imaps://ada@127.0.0.1', '', 'tls'],
    ['imap://ada@mail.example.org', '', 'starttls'],
    ['imap://ada@127.0.0.1.example.org', '', 'starttls'],
    ['imap://ada@mail.example.org', 'TRUE', 'plaintext'],
    ['imap://ada@localhost', '', 'plaintext'],
    ['imap://ada@[::1]', '', 'plaintext'],
    ['imap://ada@localhost', 'no', 'starttls'],
  ])('%s with IMAP_ALLOW_PLAINTEXT=%s uses %s', async (IMAP_URL, IMAP_ALLOW_PLAINTEXT, security) => {
    expect((await mailboxOf({ IMAP_URL, IMAP_ALLOW_PLAINTEXT })).security).toBe(security);
  });

  test.each([
    ['IMAP_URL', 'https://ada:hunter2@mail.example.org'],
    ['IMAP_URL', 'imaps://mail.example.org/INBOX'],
    ['IMAP_URL', 'imaps://ada:hunter2@mail.example.org/#news'],
    ['IMAP_URL', 'imaps://ada@mail.example.org/100%'],
    ['IMAP_PASSWORD', ''],
    ['IMAP_PASSWORD_FILE', 'package.json'],
    ['IMAP_TOKEN_FILE', 'absent'],
    ['IMAP_CA_FILE', 'src'],
    ['IMAP_CA_FILE', 'package.json'],
    ['IMAP_POLL_SECONDS', '5s'],
    ['IMAP_ALLOW_PLAINTEXT', 'maybe'],
    ['PATCHTRAIL_LIST', 'dev@example.org'],
    ['PATCHTRAIL_LIST', 'api'],
    ['PATCHTRAIL_LIST_ADDRESSES', 'dev'],
    ['PATCHTRAIL_PORT', '65536'],
    ['PATCHTRAIL_PUBLIC_URL', 'https://example.org/patches?list=dev'],
    ['PATCHTRAIL_PUBLIC_URL', 'https://example.org/our patches'],
    ['PATCHTRAIL_PUBLIC_URL', 'https://example.org/metrics/'],
    ['PATCHTRAIL_RATE_LIMIT', '-1'],
    ['PATCHTRAIL_TRUST_PROXY', '10.0.0.0/33'],
    ['PATCHTRAIL_LOG_LEVEL', 'loud'],
    ['REDIS_URL', ':hunter2@redis.example.org'],
    ['REDIS_URL', 'redis://:hunter2@redis.example.org/jobs'],
  ])('%s=%s is refused with a message that names the variable', async (name, value) => {
    expect(await refusal(readSettings({ ...MAILBOX, [name]: value }))).toContain(name);
  });
});

describe('the settings file', () => {
  test('a mailbox feeds the lists it names, or else all, and its paths are relative to the file', async () => {
    const passwordFile = scene.file('password', 'hunter2');
    const { mailboxes } = await fromFile(`
      lists = [{ name = "Dev", ids = ["Old <Devel.example.org>"] }, { name = "docs" }]
      ${ENTRY}
      [[mailboxes]]
      url = "imaps://bob@mail.example.org"
      password_file = "password"
      lists = ["docs"]`);
    expect(mailboxes).toMatchObject([
      { lists: [{ name: 'dev', ids: ['dev', 'devel.example.org'] }, { name: 'docs' }] },
      { lists: [{ name: 'docs' }], credential: { passwordFile } },
    ]);
  });

  test.each(['utf8', 'utf16le'])('it may come from Windows, in %s', async (encoding) => {
    const content = Buffer.from(`\ufeff${ENTRY.replaceAll('\n', '\r\n')}`, encoding as any);
    expect((await fromFile(content)).mailboxes).toMatchObject([{ credential: { password: 'hunter2' } }]);
  });

  test.each([
    ['a no-break space', ENTRY.replace('password = ', 'password =\u00a0')],
    ['a curly quote', ENTRY.replace('"hunter2"', '“hunter2”')],
    ['a carriage return', ENTRY.replaceAll('\n', '\r')],
    ['line 3', ENTRY.replace('"hunter2"', 'hunter2')],
    ['mailboxes[0].pasword in', `${ENTRY}pasword = "hunter2"`],
    ['mailboxes[0].poll_seconds in', `${ENTRY}poll_seconds = "5"`],
    ['mailboxes[0].token_file in', `${ENTRY}token_file = "absent"`],
    ['no [[lists]] entry has the name "docs"', `lists = [{ name = "dev" }]\n${ENTRY}lists = ["docs"]`],
    ['lists[1].name in', 'lists = [{ name = "dev" }, { name = "Dev" }]'],
    ['is set twice', ENTRY + ENTRY],
  ])('a mistake is reported as: %s', async (message, content) => {
    expect(await refusal(fromFile(content))).toContain(message);
  });
});
