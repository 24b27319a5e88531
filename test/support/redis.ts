import { tmpdir } from 'node:os';
import { freePort, startServer } from './processes.ts';

/** A real Redis that saves nothing, so that stopping it and starting it again wipes it. */
export async function startRedis({ password = '' } = {}) {
  const port = await freePort();
  const args = ['--bind', '127.0.0.1', '--port', String(port), '--save', '', '--dbfilename', `none-${port}`];
  let server;
  const redis = {
    url: `redis://${password && `:${password}@`}127.0.0.1:${port}`,
    async start() {
      server = await startServer('redis-server', [...args, '--requirepass', password], port, {
        cwd: tmpdir(),
      });
    },
    stop: () => server.stop('SIGKILL'),
  };
  await redis.start();
  return redis;
}
