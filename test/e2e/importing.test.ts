import { gzipSync } from 'node:zlib';
import { environment, MAIN } from '../support/cli.ts';
import { mail, mbox, TOO_DEEP } from '../support/mail.ts';
import { eventually, startProcess } from '../support/processes.ts';
import { useScene } from '../support/scene.ts';

const scene = useScene();
const mailsOf = (count) => Array.from({ length: count }, (_, at) => mail({ id: `m${at}@example.org` }));
const importing = (...args) => scene.run(['import', '--list', 'dev', ...args]);

test.each(['SIGINT', 'SIGKILL'])('an import ended by %s is completed by repeating it', async (signal) => {
  const mails = mailsOf(1000);
  const env = environment({ PATCHTRAIL_DATA: scene.path('data') });
  const first = startProcess(process.execPath, [MAIN, 'import', '--list', 'dev', '-'], { env });
  await scene.keep(first, () => first.stop('SIGKILL'));
  // The input stays open, so the import cannot end before the signal.
  first.child.stdin.write(mbox(mails.slice(0, 900)));
  await eventually(async () => expect((await scene.status()).messages).toBeGreaterThan(0));
  expect(await first.stop(signal)).toBe(signal);

  const { messages, backlog } = await scene.status();
  const kept = messages + backlog;
  const second = await importing('--json', scene.file('all.mbox', mbox(mails)));
  expect(JSON.parse(second.stdout)).toMatchObject({ read: 1000, new: 1000 - kept, duplicate: kept });
  const { stdout } = await scene.run(['status', '--json']);
  expect(JSON.parse(stdout)).toMatchObject({ messages: 1000, backlog: 0 });
});

test('the summary counts each outcome, and names what was left out', async () => {
  const [a, b] = mailsOf(2);
  scene.file('a.mbox.gz', gzipSync(mbox([a, b, a])));
  scene.file('deep.eml', mail({ id: 'deep@example.org', ...TOO_DEEP }));
  scene.file('logo.png', Buffer.from('89504e470d0a1a0a0000', 'hex'));
  const { status, stdout, stderr } = await importing(
    ...['a.mbox.gz', 'deep.eml', 'logo.png'].map(scene.path),
  );
  expect(status).toBe(0);
  expect(stdout).toMatch(/^Read 4 mails in .*: 2 new, 1 duplicate, 1 set aside, 1 file skipped\n$/);
  expect(stderr).toMatch(/set aside .*deep\.eml/);
  expect(stderr).toMatch(/skipped .*logo\.png/);
  expect((await scene.run(['status'])).stdout).toMatch(/Set aside: 1 mail\n.*deep\.eml/);
});

test('a mistyped path stops the import before any mail is read', async () => {
  const result = await importing(scene.file('a.mbox', mbox(mailsOf(1))), scene.path('absent.mbox'));
  expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining('absent.mbox') });
  expect((await scene.status()).messages).toBe(0);
});

test('an import beside a running daemon needs no Redis, and shows in its API', async () => {
  const redis = await scene.redis();
  await redis.stop();
  const env = { REDIS_URL: redis.url };
  const daemon = await scene.daemon(env);
  const path = scene.file('a.mbox', mbox(mailsOf(2)));
  expect((await scene.run(['import', '--list', 'dev', path], env)).status).toBe(0);
  expect(await daemon.find()).toEqual(['m0@example.org', 'm1@example.org']);
});
