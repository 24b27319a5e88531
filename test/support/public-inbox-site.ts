import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, mkdirSync, rmSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { writeEpoch } from './inbox.ts';
import { eventually, freePort, startServer } from './processes.ts';

/**
 * A real public-inbox-httpd with these inboxes, each of format v2 unless its name starts with "v1". Requests pass
 * through a server that counts them, and that answers in its place while `outage` is set.
 */
export async function startPublicInboxSite(folder, names) {
  const config = join(folder, 'config');
  const env = { PATH: process.env.PATH, HOME: folder, PI_CONFIG: config };
  const run = (command, args, input?, more = {}) =>
    execFileSync(command, args, { env: { ...env, ...more }, input, stdio: 'pipe' });
  appendFileSync(config, '[publicinboxmda]\nspamcheck = none\n[publicinbox]\nwwwlisting = all\n');
  for (const name of names) {
    const path = join(folder, name);
    appendFileSync(
      config,
      `[publicinbox "${name}"]\naddress = ${name}@example.org\ninboxdir = ${path}\nurl = http://127.0.0.1/${name}\nindexlevel = basic\n`,
    );
    if (name.startsWith('v1')) run('git', ['init', '--bare', '--initial-branch=master', path]);
    else {
      mkdirSync(join(path, 'git'), { recursive: true });
      appendFileSync(join(path, 'inbox.lock'), '');
    }
  }
  const port = await freePort();
  const httpd = await startServer('public-inbox-httpd', ['-W0', '-l', `127.0.0.1:${port}`], port, { env });
  const front = createServer((asked, answer) => {
    site.requests.push({ path: asked.url, agent: asked.headers['user-agent'] });
    if (site.outage) return void site.outage(answer);
    const options = {
      port,
      host: '127.0.0.1',
      path: asked.url,
      method: asked.method,
      headers: asked.headers,
    };
    const passed = request(options, (real) => real.pipe(answer.writeHead(real.statusCode, real.headers)));
    asked.pipe(passed.on('error', () => answer.destroy()));
  }).listen(0, '127.0.0.1');
  await once(front, 'listening');

  const site = {
    url: `http://127.0.0.1:${(front.address() as any).port}`,
    requests: [],
    outage: null,
    path: (name) => join(folder, name),
    /** Runs one of public-inbox's own programs with a mail. */
    tool: (name, program, args, raw) =>
      run(`public-inbox-${program}`, args, raw, { ORIGINAL_RECIPIENT: `${name}@example.org` }),
    /** Makes the server look for new epochs, and returns once it lists this one. */
    async announce(name, epoch) {
      httpd.child.kill('SIGHUP');
      await eventually(async () => {
        const answer = await fetch(`http://127.0.0.1:${port}/${name}/manifest.js.gz`);
        expect(gunzipSync(await answer.arrayBuffer()).toString()).toContain(`${epoch}.git`);
      });
    },
    index: (name) => run('public-inbox-index', ['-j0', '--no-fsync', join(folder, name)]),
    write(name, commits, { epoch = 0, anew = false, time }: any = {}) {
      const gitDir = join(folder, name, `git/${epoch}.git`);
      if (anew) rmSync(gitDir, { recursive: true });
      writeEpoch(gitDir, commits, time);
    },
    async stop() {
      front.closeAllConnections();
      front.close();
      await httpd.stop('SIGKILL');
    },
  };
  return site;
}
