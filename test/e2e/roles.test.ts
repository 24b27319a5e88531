import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { newArchiveSettings } from '../support/database.ts';
import { eventually } from '../support/processes.ts';
import { following, listMail, useScene } from '../support/scene.ts';

const { services } = parse(readFileSync('docker-compose.yml', 'utf8'), { merge: true });
const scene = useScene();

test('docker-compose.yml has no default password, and publishes only the API', () => {
  expect(Object.keys(services).filter((name) => services[name].ports)).toEqual(['api']);
  expect(services.postgres.environment.POSTGRES_PASSWORD).toMatch(/^\$\{POSTGRES_PASSWORD:\?/);
});

test('docker-compose.yml passes on every setting, and gives the roles one data folder', () => {
  const documented = readFileSync('docs/settings.md', 'utf8')
    .match(/^\| `[^|]*/gm)
    .flatMap((cell) => cell.match(/\b(?:[A-Z]+_[A-Z_]+|[a-z]+_proxy)\b/g) ?? []);
  const setByImage = readFileSync('Dockerfile', 'utf8').match(/PATCHTRAIL_\w+(?==)/g);
  const missingIn = (role) =>
    documented.filter((name) => !(name in services[role].environment) && !setByImage.includes(name));
  expect(documented).toContain('PATCHTRAIL_MAILMAP');
  expect(missingIn('poller')).toEqual([]);
  // Only the poller may know a mailbox's password.
  const ofMailboxes = documented.filter((name) => /^IMAP_|^PATCHTRAIL_(?:LIST|CONFIG|LMTP)/.test(name));
  for (const role of ['worker', 'api']) expect(missingIn(role)).toEqual(ofMailboxes);
  for (const role of ['poller', 'worker', 'api']) expect(services[role].volumes).toEqual(['data:/data']);
});

test.each(['PostgreSQL and Redis', 'SQLite alone'])('its services work together on %s', async (mode) => {
  const dovecot = await scene.dovecot();
  const redis = mode === 'SQLite alone' ? undefined : await scene.redis();
  const database = redis && (await newArchiveSettings('', 'postgres'));
  const settings = {
    ...following(dovecot.url()),
    ...database,
    REDIS_URL: redis?.url,
    PATCHTRAIL_STALL_SECONDS: '1',
  };
  // Each gets only the settings that the file passes to it.
  const start = ({ environment, command }) =>
    scene.daemon(Object.fromEntries(Object.keys(environment).map((name) => [name, settings[name]])), command);

  await dovecot.append([listMail('a@example.org')]);
  const [poller, api] = await Promise.all([start(services.poller), start(services.api)]);
  await eventually(async () => expect(await scene.status(database)).toMatchObject({ backlog: 1 }));
  expect(await api.find()).toEqual([]);
  const failing = async () => (await (await api.get('/readyz')).json()).failing;
  await eventually(async () => expect(await failing()).toEqual(['pipeline']));
  expect(await (await api.get('/metrics')).text()).toContain('patchtrail_pipeline_stalled 1');

  const workers = await Promise.all([start(services.worker), start(services.worker)]);
  await dovecot.append([listMail('b@example.org')]);
  await eventually(async () => expect(await api.find()).toEqual(['a@example.org', 'b@example.org']));
  expect(await failing()).toEqual([]);

  const all = [poller, api, ...workers];
  expect(all.map(({ url }) => url !== undefined)).toEqual([false, true, false, false]);
  expect(all.map(({ logs }) => logs().find(({ msg }) => msg === 'started').queue)).toEqual(
    all.map(() => (redis ? 'redis' : 'local')),
  );
  expect(await Promise.all(all.map((daemon) => daemon.stop()))).toEqual([0, 0, 0, 0]);
  expect(poller.stderr() + api.stderr()).not.toContain('indexed mail');
});
