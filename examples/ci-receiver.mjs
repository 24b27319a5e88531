// A CI system in one page: it applies each complete series to a repository, and posts the result.
// docs/guides/run-ci.md shows how to run it.
import { execFile } from 'node:child_process';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { Webhook } from 'standardwebhooks';

const { WEBHOOK_SECRET, PATCHTRAIL_TOKEN, REPOSITORY, PORT = '7481' } = process.env;
if (!WEBHOOK_SECRET || !PATCHTRAIL_TOKEN || !REPOSITORY) {
  console.error('Set WEBHOOK_SECRET, PATCHTRAIL_TOKEN and REPOSITORY.');
  process.exit(2);
}

const git = (...args) =>
  promisify(execFile)('git', ['-c', 'user.name=CI', '-c', 'user.email=ci@example.org', ...args]);

async function call(url, check) {
  const headers = { authorization: `Bearer ${PATCHTRAIL_TOKEN}`, 'content-type': 'application/json' };
  const response = await fetch(
    url,
    check ? { method: 'POST', headers, body: JSON.stringify(check) } : { headers },
  );
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  return response;
}

async function test({ title, mboxUrl, checksUrl }) {
  const folder = await mkdtemp(join(tmpdir(), 'ci-'));
  const [tree, mbox] = [join(folder, 'tree'), join(folder, 'series.mbox')];
  try {
    await writeFile(mbox, (await call(mboxUrl)).body);
    await git('clone', '--quiet', '--', REPOSITORY, tree);
    // A real CI builds and tests here, in a sandbox: anyone can mail a patch.
    const result = await git('-C', tree, 'am', '--keep-cr', '--patch-format=mboxrd', mbox).then(
      () => ({ state: 'success', description: 'The series applies' }),
      ({ stdout, stderr }) => ({
        state: 'fail',
        description: `${/^Patch failed at .*\n/m.exec(stdout)?.[0] ?? ''}${stderr}`.slice(0, 1000),
      }),
    );
    await call(checksUrl, { context: 'git-am', ...result });
    console.log(JSON.stringify({ title, ...result }));
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

const seen = new Set();
let queue = Promise.resolve();

async function receive(request) {
  const { type, data } = new Webhook(WEBHOOK_SECRET).verify(await buffer(request), request.headers);
  const id = request.headers['webhook-id'];
  if (type !== 'series.completed' || seen.has(id)) return;
  seen.add(id);
  // The answer goes first, since a test may take longer than patchtrail waits.
  queue = queue
    .then(() => test(data))
    .catch((error) => {
      seen.delete(id);
      console.error(error);
    });
}

createServer((request, response) => {
  receive(request).then(
    () => response.writeHead(204).end(),
    () => response.writeHead(401).end(),
  );
}).listen(Number(PORT), '127.0.0.1');
