import { patchtrail } from '../support/cli.ts';
import { linkIn, smtpSettings } from '../support/contributors.ts';
import { useDns } from '../support/dkim.ts';
import { eventually } from '../support/processes.ts';
import { useScene } from '../support/scene.ts';
import { startSmtp } from '../support/smtp.ts';
import { ADA, patch, reply } from '../assemble/traffic.ts';

const scene = useScene();
const dns = useDns();

test("the daemon carries out an invited maintainer's signed command, and mails an unsigned author a link", async () => {
  const smtp = await scene.keep(startSmtp(), (each) => each.stop());
  const env = { PATCHTRAIL_DATA: scene.path('data'), PATCHTRAIL_DNS: dns.address, ...smtpSettings(smtp) };
  const run = async (line, input?) =>
    expect(await patchtrail(line.split(' '), { env, input })).toMatchObject({ status: 0 });
  const say = (id, from, body) =>
    Buffer.concat([
      Buffer.from('List-Id: <dev.example.org>\n'),
      reply(id, 'p', body, { from, date: new Date().toUTCString() }),
    ]);
  await run('import --list dev -', patch('p', '[PATCH] port: count'));
  await run('token invite max --email max@example.org');
  const daemon = await scene.daemon(env);
  const mailTo = (address) => eventually(() => linkIn(smtp.taken.find(({ to }) => to.text === address)));
  expect(await (await daemon.get(await mailTo('max@example.org'))).text()).toContain('signs you in as max@');

  await run('deliver --list dev', await dns.sign(say('m', 'max@example.org', 'Thanks.\n-- \npw-bot: cr')));
  await eventually(async () =>
    expect(await daemon.find('state:changes-requested')).toEqual(['p@example.org']),
  );
  expect(await (await daemon.get('/dev/m@example.org/')).text()).toContain('was carried out');

  await run('deliver --list dev', say('w', ADA, 'patchtrail: withdraw'));
  const link = await mailTo('ada@example.org');
  const page = await daemon.get(link);
  const [, _csrf] = /name="_csrf" value="([^"]+)"/.exec(await page.text());
  const confirmed = await daemon.get('/_/link', {
    method: 'POST',
    headers: { cookie: page.headers.getSetCookie()[0].split(';')[0] },
    body: new URLSearchParams({ _csrf, key: link.split('key=')[1] }),
  });
  expect(await confirmed.text()).toContain('was carried out');
  expect(await daemon.find('state:not-applicable')).toEqual(['p@example.org']);
  expect(await daemon.stop()).toBe(0);
  expect(daemon.logs().filter(({ level }) => level === 'error' || level >= 50)).toEqual([]);
});
