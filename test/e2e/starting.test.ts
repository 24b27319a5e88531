import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { asDaemon, environment } from '../support/cli.ts';
import { eventually, startProcess } from '../support/processes.ts';
import { listMail, useScene } from '../support/scene.ts';

const scene = useScene();

test.each([
  ['PATCHTRAIL_PORT', { PATCHTRAIL_PORT: 'http' }],
  ['IMAP_PASSWORD', { IMAP_URL: 'imap://ada@127.0.0.1/INBOX' }],
  ['PATCHTRAIL_CONFIG', { PATCHTRAIL_CONFIG: 'absent.toml' }],
])('a wrong %s stops the start with status 2, and creates nothing', async (setting, env) => {
  expect(await scene.run(['run'], env)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(setting),
  });
  expect(existsSync(scene.path('data'))).toBe(false);
});

test('a port in use stops the start, even while Redis is being sought', async () => {
  const [first, redis] = [await scene.daemon(), await scene.redis()];
  await redis.stop();
  const second = await scene.run(['run'], { PATCHTRAIL_PORT: new URL(first.url).port, REDIS_URL: redis.url });
  expect(second).toMatchObject({ status: 1, stderr: expect.stringMatching(/PATCHTRAIL_PORT.*EADDRINUSE/) });
});

test('npm start serves an example list, and Ctrl-C leaves nothing behind', async () => {
  const temporary = scene.path('tmp');
  mkdirSync(temporary);
  const env = environment({ PATCHTRAIL_DATA: scene.path('data'), TMPDIR: temporary });
  // Without the step that builds, which would pull the build from under other tests.
  const npm = startProcess('npm', ['start', '--ignore-scripts'], { env, detached: true });
  const signalGroup = (signal) => process.kill(-Number(npm.child.pid), signal);
  await scene.keep(npm, () => npm.isRunning() && signalGroup('SIGKILL'));
  const daemon = await asDaemon(npm);
  await eventually(() => expect(npm.stdout().toString()).toContain('IMAP_URL='));

  const [search] = /\/api\/v1\/search\S+/.exec(npm.stdout().toString());
  expect((await (await daemon.get(search)).json()).total).toBeGreaterThan(0);
  const examples = () => readdirSync(temporary).filter((name) => name.startsWith('patchtrail'));
  expect(examples()).toHaveLength(1);
  signalGroup('SIGINT');
  await npm.ended;
  expect(examples()).toEqual([]);
  expect(existsSync(scene.path('data'))).toBe(false);
});

test('the example gives way to an archive that exists', async () => {
  await scene.run(['import', '--list', 'dev', scene.file('a.eml', listMail('a@example.org'))]);
  const daemon = await scene.daemon({}, ['run', '--example-if-empty']);
  expect(await daemon.find()).toEqual(['a@example.org']);
});

// install.sh makes the full installation, which is too slow to repeat here.
test('the published files run outside the checkout, with only the declared dependencies', async () => {
  const { bin, files, dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
  const installed = scene.path('package');
  for (const path of ['package.json', ...files]) cpSync(path, join(installed, path), { recursive: true });
  for (const name of Object.keys(dependencies)) {
    mkdirSync(dirname(join(installed, 'node_modules', name)), { recursive: true });
    symlinkSync(resolve('node_modules', name), join(installed, 'node_modules', name));
  }

  const env = environment({ PATCHTRAIL_DATA: scene.path('data'), REDIS_URL: (await scene.redis()).url });
  const program = startProcess(join(installed, bin.patchtrail), ['run', '--example-if-empty'], {
    env,
    cwd: '/',
  });
  await scene.keep(program, () => program.stop());
  expect(await (await asDaemon(program)).find('removed:tbl_size')).not.toEqual([]);
});
