import { SECRET } from '../support/dovecot.ts';
import { eventually } from '../support/processes.ts';
import { following, listMail, useScene } from '../support/scene.ts';

const scene = useScene();
const findsTheMail = (daemon) =>
  eventually(async () => expect(await daemon.find()).toEqual(['a@example.org']));
const complains = (daemon, reason) =>
  eventually(() =>
    expect(daemon.logs()).toContainEqual(expect.objectContaining({ reason: expect.stringMatching(reason) })),
  );

async function serverWithMail(options = {}) {
  const dovecot = await scene.dovecot(options);
  dovecot.fill([listMail('a@example.org')]);
  return dovecot;
}

test.each([
  ['IMAP_PASSWORD_FILE', 'plain', /method=PLAIN/],
  ['IMAP_TOKEN_FILE', 'xoauth2', /method=XOAUTH2/],
  ['IMAP_TOKEN_FILE', 'oauthbearer', /method=OAUTHBEARER/],
])('%s (%s) is read again at each connect, and never logged', async (setting, mechanism, login) => {
  const dovecot = await serverWithMail({ settings: `auth_mechanisms = ${mechanism}` });
  const daemon = await scene.daemon({
    IMAP_URL: dovecot.url(),
    PATCHTRAIL_LIST: 'dev',
    PATCHTRAIL_LOG_LEVEL: 'trace',
    [setting]: scene.file('secret', 'expired-secret\n'),
  });
  await complains(daemon, /Authentication failed/);
  scene.file('secret', `\ufeff${SECRET}\r\n  \r\n`);
  await findsTheMail(daemon);
  expect(dovecot.log()).toMatch(login);
  expect(daemon.stderr()).not.toContain('expired-secret');
  expect(daemon.stderr()).not.toContain(SECRET);
});

describe.each([
  ['TLS', (dovecot) => following(dovecot.tlsUrl())],
  ['STARTTLS', (dovecot) => ({ ...following(dovecot.url()), IMAP_ALLOW_PLAINTEXT: 'false' })],
])('%s', (_, settingsFor) => {
  test('carries mail from a trusted server', async () => {
    const dovecot = await serverWithMail({ tls: true });
    await findsTheMail(await scene.daemon({ ...settingsFor(dovecot), IMAP_CA_FILE: dovecot.certificate }));
    expect(dovecot.log()).toMatch(/Login: .*TLS/);
  });

  test('gives no password to an untrusted server', async () => {
    const dovecot = await serverWithMail({ tls: true });
    await complains(await scene.daemon(settingsFor(dovecot)), /self.signed certificate.*IMAP_CA_FILE/);
    expect(dovecot.log()).not.toContain('Login:');
  });

  test('gives no password to a trusted certificate for another name', async () => {
    const dovecot = await serverWithMail({ tls: true });
    const settings = { ...settingsFor(dovecot), IMAP_CA_FILE: dovecot.certificate };
    const daemon = await scene.daemon({
      ...settings,
      IMAP_URL: settings.IMAP_URL.replace('127.0.0.1', 'localhost'),
    });
    await complains(daemon, /does not match certificate/);
    expect(dovecot.log()).not.toContain('Login:');
  });
});

test('a server without STARTTLS is not spoken to in clear text', async () => {
  const dovecot = await serverWithMail();
  await complains(
    await scene.daemon({ ...following(dovecot.url()), IMAP_ALLOW_PLAINTEXT: 'no' }),
    /STARTTLS/,
  );
  expect(dovecot.log()).not.toContain('Login:');
});

test('a wrong scheme, an empty file and a token that the server cannot take are named', async () => {
  const dovecot = await serverWithMail();
  const mailboxes = [
    [dovecot.url().replace('imap:', 'imaps:'), 'password = "x"'],
    [dovecot.url('bob'), `password_file = "${scene.file('password', '\n')}"`],
    [dovecot.url('cy'), `token_file = "${scene.file('token', SECRET)}"`],
  ].map(([url, secret]) => `[[mailboxes]]\nurl = "${url}"\n${secret}\n`);
  const daemon = await scene.daemon({ PATCHTRAIL_CONFIG: scene.file('config.toml', mailboxes.join('')) });
  for (const reason of [/does not start with TLS/, /password is empty/, /needs OAUTHBEARER/])
    await complains(daemon, reason);
  expect(dovecot.log()).not.toContain('Login:');
});

test('passwords in URLs reach no log, status or route, and every log line is JSON', async () => {
  const [dovecot, redis] = [await serverWithMail(), await scene.redis({ password: 'redis-secret' })];
  const settings = {
    IMAP_URL: dovecot.url(`ada:${SECRET}`),
    PATCHTRAIL_LIST: 'dev',
    PATCHTRAIL_LOG_LEVEL: 'trace',
  };
  const refused = await scene.daemon({ ...settings, REDIS_URL: redis.url.replace('@', '-mistyped@') });
  await complains(refused, /WRONGPASS/);
  expect(await refused.stop()).toBe(0);
  const daemon = await scene.daemon({ ...settings, REDIS_URL: redis.url });
  await findsTheMail(daemon);

  const logs = refused.stderr() + daemon.stderr();
  const shown = [logs, (await scene.run(['status'])).stdout, await (await daemon.get('/metrics')).text()];
  expect(shown.join('')).not.toMatch(new RegExp(`${SECRET}|redis-secret`));
  expect(logs.split('\n').filter((line) => line && !line.startsWith('{"level"'))).toEqual([]);
});
