import { join } from 'node:path';
import { useArchive } from '../support/archive.ts';
import { patchtrail, startDaemon } from '../support/cli.ts';
import { mail, mbox, patchBody } from '../support/mail.ts';

const archive = useArchive();
const run = (env, line, input?) => patchtrail(line.split(' '), { env, input });
const original = () => ({ PATCHTRAIL_DATA: archive.folder, ...archive.settings });

async function idsOfNewPatch(env, name) {
  const patch = mail({ id: `${name}@example.org`, subject: `[PATCH] ${name}`, body: patchBody() });
  await run(env, 'import --notify --list dev -', mbox([patch]));
  const daemon = await startDaemon(env, ['run', '--role', 'api']);
  const json = async (path) => (await daemon.get(path)).json();
  const ids = [
    (await json(`/api/patches/?msgid=${name}@example.org`))[0].id,
    (await json('/api/events/'))[0].id,
    (await json('/api/v1/events')).items.at(-1).id,
  ];
  await daemon.stop();
  return ids;
}

test('a backup that is used as the data folder gives out no id again', async () => {
  await archive.add([mail({ id: 'a@example.org' })], 'dev', true);
  const PATCHTRAIL_DATA = join(archive.folder, 'backup');
  await run(original(), `backup ${PATCHTRAIL_DATA}`);
  const lost = await idsOfNewPatch(original(), 'lost');
  const later = await idsOfNewPatch({ PATCHTRAIL_DATA }, 'later');
  expect(later.map((id, at) => id > lost[at])).toEqual([true, true, true]);
  expect((await idsOfNewPatch({ PATCHTRAIL_DATA }, 'next'))[0]).toBe(later[0] + 1);
});

test('a restore lists the tokens and webhooks that are live again', async () => {
  for (const line of [
    'token create ada',
    'token create ben',
    'token revoke ben',
    'webhook add https://ci.example.org/',
  ])
    await run(original(), line);
  const file = join(archive.folder, 'backup.sqlite');
  await run(original(), `backup ${file}`);
  const { stdout } = await run({ PATCHTRAIL_DATA: join(archive.folder, 'restored') }, `restore ${file}`);
  expect(stdout).toMatch(
    /tokens are live.*\n {2}ada +read,state\n.*webhooks.*\n {2}1 +https:\/\/ci.example.org/,
  );
  expect(stdout).not.toContain('ben');
});
