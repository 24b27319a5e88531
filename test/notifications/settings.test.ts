import { toTarget } from '../../src/archive/notifications/webhook-target.ts';
import { readSmtpServer } from '../../src/settings/smtp.ts';
import { useScene } from '../support/scene.ts';

const scene = useScene();

test.each([
  ['smtp://127.0.0.1', { port: 25, security: 'plaintext', login: undefined }],
  ['smtp://ada:x@127.example.org', { port: 587, security: 'starttls' }],
  [
    'smtps://ada%40example.org:p%2Fw@mail.example.org/',
    { port: 465, security: 'tls', login: { password: 'p/w' }, from: { address: 'ada@example.org' } },
  ],
])('SMTP_URL=%s', (SMTP_URL, server) => expect(readSmtpServer({ SMTP_URL })).toMatchObject(server));

test.each([
  [{ SMTP_ALLOW_PLAINTEXT: 'true' }, 'never sent to mail.example.org in clear text'],
  [{ SMTP_URL: 'smtp://ada:hunter2@mail.example.org?ignoreTLS=true' }, '%3F'],
  [{ SMTP_URL: 'http://ada:hunter2@mail.example.org' }, 'smtps or smtp'],
  [{ SMTP_URL: 'smtp://ada@mail.example.org' }, 'SMTP_PASSWORD'],
  [{ SMTP_FROM: 'a@example.org\nBcc: b@example.org' }, 'expected one address'],
])('%j is refused without showing the password', (env, message) => {
  const read = () => readSmtpServer({ SMTP_URL: 'smtp://ada:hunter2@mail.example.org', ...env });
  expect(read).toThrow(message);
  expect(read).not.toThrow('hunter2');
});

test.each([
  '',
  'ada',
  'a@example.org,b@example.org',
  'a@example.org?bcc=b@example.org',
  'a@example.org%0D%0ABcc:b',
  'Ada <a@example.org>',
])('mailto:%s is refused', (address) =>
  expect(() => toTarget({ url: `mailto:${address}` }, 0)).toThrow('one plain address'),
);

test('a format must suit its target', () => {
  expect(toTarget({ url: 'MAILTO:ada+ci%40example.org', format: 'digest', digestHour: 2 }, 0)).toEqual({
    url: 'mailto:ada+ci@example.org',
    format: 'digest',
    next_digest: 7_200_000,
  });
  expect(() => toTarget({ url: 'mailto:a@example.org', format: 'chat' }, 0)).toThrow('mail or digest');
  expect(() => toTarget({ url: 'https://example.org', format: 'digest' }, 0)).toThrow('standard or chat');
});

test('adding an address without SMTP_URL says so', async () =>
  expect(await scene.run(['webhook', 'add', 'mailto:ada@example.org'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('SMTP_URL'),
  }));
