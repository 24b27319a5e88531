import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { eventually } from '../support/processes.ts';
import { following, listMail, useScene } from '../support/scene.ts';

const { services } = parse(readFileSync('docker-compose.yml', 'utf8'), { merge: true });
const scene = useScene();

test.each(['with', 'without'])('the services of docker-compose.yml work together %s Redis', async (mode) => {
  const dovecot = await scene.dovecot();
  const redis = mode === 'with' ? await scene.redis() : undefined;
  const settings = { ...following(dovecot.url()), REDIS_URL: redis?.url };
  // Each gets only the settings that the file passes to it.
  const start = ({ environment, command }) =>
    scene.daemon(Object.fromEntries(Object.keys(environment).map((name) => [name, settings[name]])), command);

  await dovecot.append([listMail('a@example.org')]);
  const [poller, api] = await Promise.all([start(services.poller), start(services.api)]);
  await eventually(async () => expect(await scene.status()).toMatchObject({ backlog: 1 }));
  expect(await api.find()).toEqual([]);

  const workers = await Promise.all([start(services.worker), start(services.worker)]);
  await dovecot.append([listMail('b@example.org')]);
  await eventually(async () => expect(await api.find()).toEqual(['a@example.org', 'b@example.org']));

  const all = [poller, api, ...workers];
  expect(all.map(({ url }) => url !== undefined)).toEqual([false, true, false, false]);
  expect(all.map(({ logs }) => logs().find(({ msg }) => msg === 'started').queue)).toEqual(
    all.map(() => (redis ? 'redis' : 'local')),
  );
  expect(await Promise.all(all.map((daemon) => daemon.stop()))).toEqual([0, 0, 0, 0]);
  expect(poller.stderr() + api.stderr()).not.toContain('indexed mail');
});
