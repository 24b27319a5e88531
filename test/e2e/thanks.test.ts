import { BEFORE, source } from '../support/landing.ts';
import { patchtrail } from '../support/cli.ts';
import { mail, patchBody } from '../support/mail.ts';
import { eventually } from '../support/processes.ts';
import { createRepository } from '../support/repository.ts';
import { useScene } from '../support/scene.ts';
import { startSmtp } from '../support/smtp.ts';

const scene = useScene();

test('the daemon thanks once through an outage and a kill, and archives the thanks in the thread', async () => {
  const repo = createRepository(scene.path('repo'));
  repo.commit('Start', { 'src/port.c': source() }, BEFORE);
  const files = { 'src/port.c': source().replaceAll('log_', 'trace_') };
  const patch = mail({ id: 'p@example.org', subject: '[PATCH] Trace', body: patchBody(repo.diffOf(files)) });
  await scene.run(['import', '--list', 'dev', scene.file('p.eml', patch)]);
  await scene.json(['repo', 'add', '--list', 'dev', repo.folder]);
  await scene.json(['repo', 'sync']);
  await scene.json(['list', 'set', 'dev', '--address', 'dev@example.org', '--thank']);

  const smtp = await scene.keep(startSmtp(), (each) => each.stop());
  await smtp.stop();
  const env = {
    SMTP_URL: `smtp://127.0.0.1:${smtp.port}`,
    SMTP_FROM: 'patches@example.org',
    PATCHTRAIL_PUBLIC_URL: 'https://archive.example.org/',
    PATCHTRAIL_SYNC_SECONDS: '1',
  };
  const webhook = () => scene.json(['webhook', 'list']);
  const killed = await scene.daemon(env);
  const commit = repo.commit('Trace', files, { date: new Date().toISOString() });
  await eventually(async () =>
    expect(await webhook()).toMatchObject({ pending: 1, lastError: expect.any(String) }),
  );
  await killed.stop('SIGKILL');

  await smtp.start();
  // This spares the test the back-off.
  await scene.run(['webhook', 'resume', '1']);
  const daemon = await scene.daemon(env);
  await eventually(async () => expect(await webhook()).toMatchObject({ pending: 0, failed: 0 }));
  expect(smtp.taken).toMatchObject([
    { recipients: ['ada@example.org', 'dev@example.org'], inReplyTo: '<p@example.org>' },
  ]);
  const [{ raw, text }] = smtp.taken;
  expect(text).toContain(`${commit}\n\nhttps://archive.example.org/dev/p@example.org/series/\n`);

  const events = async () => (await daemon.get('/api/v1/events')).json();
  const before = await events();
  expect(
    await patchtrail(['deliver', '--list', 'dev'], {
      env: { PATCHTRAIL_DATA: scene.path('data') },
      input: `List-Id: <dev.example.org>\r\n${raw.toString()}`,
    }),
  ).toMatchObject({ status: 0 });
  await eventually(async () => {
    const feed = await (await daemon.get('/dev/p@example.org/t.atom')).text();
    expect(feed.match(/(?<=<entry>.*<\/id><title>)[^<]*/gs)?.sort()).toEqual([
      'Landed: [PATCH] Trace',
      'Re: [PATCH] Trace',
      '[PATCH] Trace',
    ]);
  });
  expect(await events()).toEqual(before);
  expect(await daemon.stop()).toBe(0);
});
