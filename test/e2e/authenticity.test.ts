import { patchtrail } from '../support/cli.ts';
import { useDns } from '../support/dkim.ts';
import { eventually } from '../support/processes.ts';
import { following, listMail, useScene } from '../support/scene.ts';

const scene = useScene();
const dns = useDns(['example.org', 'example.net']);
const post = (name, from = 'ada@example.org') => listMail(`${name}@example.org`, { from, body: `${name}\n` });

test('a first sync asks no DNS, and silent DNS holds up no mail and is asked again', async () => {
  const dovecot = await scene.dovecot();
  const append = (...mails) =>
    dovecot.session('ada', async (client) => {
      for (const raw of mails) await client.append('INBOX', await raw);
    });
  await append(dns.sign(post('old')));
  const daemon = await scene.daemon({ ...following(dovecot.url()), PATCHTRAIL_DNS: dns.address });
  const expectFound = (q, ...names) =>
    eventually(async () =>
      expect((await daemon.find(q)).sort()).toEqual(names.map((name) => `${name}@example.org`)),
    );
  await expectFound('is:unverified', 'old');
  expect(dns.questions()).toEqual([]);

  dns.freeze(true);
  await append(dns.sign(post('slow')), post('plain', 'bob@example.org'));
  await expectFound('is:unverified', 'old', 'plain', 'slow');
  dns.freeze(false);
  await expectFound('is:verified', 'slow');
  await append(post('forged'));
  await expectFound('is:suspect', 'forged');
  expect(await daemon.stop()).toBe(0);
});

test('deliver checks its mail, import does not, and confirm needs no daemon', async () => {
  const env = { PATCHTRAIL_DATA: scene.path(''), PATCHTRAIL_DNS: dns.address };
  const run = (line, input?, more = {}) => patchtrail(line.split(' '), { env: { ...env, ...more }, input });
  const resultOf = async (name) =>
    JSON.parse((await run(`show ${name}@example.org --json`)).stdout).authenticity;
  const signed = (name) => dns.sign(post(name, 'eve@example.net'), { domain: 'example.net' });
  await run('import --notify --list dev -', await signed('imported'));
  expect(dns.questions()).not.toContain('mail._domainkey.example.net');
  await run('deliver --list dev', await signed('live'));
  await run('deliver --list dev', post('bare', 'eve@example.net'));
  expect(await resultOf('live')).toEqual({ result: 'verified', by: 'dkim' });
  expect((await run('show bare@example.org')).stdout).toMatch(/Warning: .* may be forged/);
  expect((await run('confirm bare@example.org')).stdout).toMatch(
    /^You confirmed that eve@example.net sent it/,
  );
  expect(await resultOf('bare')).toEqual({ result: 'verified', by: 'maintainer' });
  const wrong = await run('run', '', { PATCHTRAIL_DNS: 'dns.example.org' });
  expect(wrong).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('expected off, or an IP address'),
  });
});
