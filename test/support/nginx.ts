import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startServer } from './processes.ts';

const readExample = (name) => readFileSync(new URL(`../../examples/${name}`, import.meta.url), 'utf8');

/** Runs nginx on loopback with the example files, in which only the daemon's address and the cache's folder are changed. */
export function startNginx(folder, port, daemonUrl, directives = '') {
  mkdirSync(folder);
  const example = readExample('nginx.conf').replaceAll('http://127.0.0.1:7480', daemonUrl);
  writeFileSync(join(folder, 'example.conf'), example);
  const cache = readExample('nginx-cache.conf').replace('/var/cache/nginx-patchtrail', 'cache');
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
    (name) => `${name}_temp_path ${name};`,
  );
  writeFileSync(
    join(folder, 'nginx.conf'),
    `daemon off; master_process off; pid nginx.pid; error_log stderr; events { worker_connections 2048; }
    http {
      access_log off; ${temporary.join(' ')}
      ${cache}
      ${directives}
      server { listen 127.0.0.1:${port}; include example.conf; location / { return 410; } }
    }`,
  );
  return startServer('/usr/sbin/nginx', ['-p', folder, '-c', 'nginx.conf', '-e', 'stderr'], port);
}
