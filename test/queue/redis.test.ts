import { once } from 'node:events';
import { createServer } from 'node:tls';
import { Redis } from 'ioredis';
import { pino } from 'pino';
import { startBullDispatcher } from '../../src/queue/bull-dispatcher.ts';
import { eventually } from '../support/processes.ts';
import { useScene } from '../support/scene.ts';

const scene = useScene();

/** A port of this test's own, at which a replica finds no master. */
const silentPort = async () => (await scene.receiver()).port;

async function dispatch(url) {
  const lines = [];
  const log = pino({}, { write: (line) => void lines.push(line) });
  const dispatcher = await scene.keep(
    startBullDispatcher([], { url, archiveId: 'a', works: false }, log),
    (each) => each.stop(),
  );
  return { dispatcher, logged: (text) => lines.filter((line) => line.includes(text)).length };
}

test('a Redis that refuses writes fails the check, and each cause is logged once', async () => {
  const { url } = await scene.redis();
  const admin = await scene.keep(new Redis(url), (each) => each.disconnect());
  const { dispatcher, logged } = await dispatch(url);
  await eventually(() => dispatcher.check());

  await admin.config('SET', 'maxmemory', '1');
  await expect(dispatcher.check()).rejects.toThrow('OOM');
  await admin.replicaof('127.0.0.1', await silentPort());
  await admin.config('SET', 'maxmemory', '0');
  for (let round = 0; round < 2; round++) await expect(dispatcher.check()).rejects.toThrow('READONLY');
  expect([logged('OOM'), logged('READONLY'), logged('Redis again')]).toEqual([1, 1, 0]);

  await admin.replicaof('NO', 'ONE');
  await dispatcher.check();
  await eventually(() => expect(logged('Redis again')).toBe(1));
});

test('rediss:// names the host in the handshake', async () => {
  const names = [];
  const server = createServer({
    SNICallback(name, done) {
      names.push(name);
      done(new Error('no certificate'));
    },
  }).listen(0, 'localhost');
  await scene.keep(once(server, 'listening'), () => server.close());
  await dispatch(`rediss://localhost:${(server.address() as any).port}`);
  await eventually(() => expect(names).toContain('localhost'));
});
