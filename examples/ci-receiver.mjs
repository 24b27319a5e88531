// A CI system in one page: it fetches or applies each complete series, and posts the result.
// docs/webhooks.md shows how to run it.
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
const CONTEXT = 'git-am';
const EVENTS = ['series.completed', 'series.base_found', 'series.updated', 'series.retest_requested'];

const run = (args, env) => promisify(execFile)('git', args, { env: { ...process.env, ...env } });
const git = (...args) => run(['-c', 'user.name=CI', '-c', 'user.email=ci@example.org', ...args]);

async function call(url, check) {
  const headers = { authorization: `Bearer ${PATCHTRAIL_TOKEN}`, 'content-type': 'application/json' };
  const response = await fetch(
    url,
    check ? { method: 'POST', headers, body: JSON.stringify(check) } : { headers },
  );
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  return response;
}

async function fetchRef(tree, { url, ref }) {
  // A private archive needs the token, which a command line would show to other users.
  const header = { HEADER: `Authorization: Bearer ${PATCHTRAIL_TOKEN}` };
  await run(['-C', tree, '--config-env=http.extraHeader=HEADER', 'fetch', '--quiet', '--', url, ref], header);
  await git('-C', tree, 'checkout', '--quiet', '--detach', 'FETCH_HEAD');
  return {
    state: 'success',
    description: `Fetched ${(await git('-C', tree, 'rev-parse', 'HEAD')).stdout.trim()}`,
  };
}

async function applyMbox(tree, mboxUrl, commit) {
  const mbox = join(tree, '.git/series.mbox');
  await writeFile(mbox, (await call(mboxUrl)).body);
  await git('-C', tree, 'checkout', '--quiet', '--detach', commit);
  return git('-C', tree, 'am', mbox).then(
    () => ({ state: 'success', description: `The series applies to ${commit}` }),
    ({ stdout, stderr }) => ({
      state: 'fail',
      description: `${/^Patch failed at .*\n/m.exec(stdout)?.[0] ?? ''}${stderr}`.slice(0, 1000),
    }),
  );
}

async function test(checkOut, ...source) {
  const tree = await mkdtemp(join(tmpdir(), 'ci-'));
  try {
    await git('clone', '--quiet', '--no-checkout', '--', REPOSITORY, tree);
    // A real CI builds and tests after this, in a sandbox: anyone can mail a patch.
    return await checkOut(tree, ...source);
  } finally {
    await rm(tree, { recursive: true, force: true });
  }
}

const done = new Set();

async function answer(id, type, { title, mboxUrl, mboxWithDependenciesUrl, checksUrl }) {
  if (done.has(id)) return;
  // Events can come late, and before the base is known. The record has the series as it is now, with its base.
  const { base, dependsOn, dependencyProblems, ...series } = await (
    await call(checksUrl.replace(/\/checks$/, ''))
  ).json();
  // It may be forged. If a maintainer confirms it, series.updated follows.
  if (series.authenticity.result === 'suspect') return;
  const patches = series.patches.map(({ messageId }) => messageId);
  const commit = base?.commit ?? (await git('ls-remote', '--', REPOSITORY, 'HEAD')).stdout.split('\t')[0];
  const needs = base?.needs ?? (dependencyProblems.some(({ blocksMbox }) => blocksMbox) ? [] : dependsOn);
  const job = JSON.stringify([patches, commit, needs]);
  if (type === 'series.retest_requested' || !done.has(job)) {
    // A series has a ref if it has a base in a published repository.
    let result = series.git
      ? await test(fetchRef, series.git)
      : await test(applyMbox, needs.length > 0 ? mboxWithDependenciesUrl : mboxUrl, commit);
    // Without a base, the archive may not know that the branch has the dependencies already.
    if (result.state === 'fail' && !base && needs.length > 0) result = await test(applyMbox, mboxUrl, commit);
    await call(checksUrl, { context: CONTEXT, ...result, patches });
    console.log(JSON.stringify({ title, ...result }));
  }
  done.add(id).add(job);
}

let queue = Promise.resolve();

async function receive(request) {
  const { type, data } = new Webhook(WEBHOOK_SECRET).verify(await buffer(request), request.headers);
  if (!EVENTS.includes(type) || (data.context ?? CONTEXT) !== CONTEXT) return;
  // The response goes first, since a test may take longer than patchtrail waits.
  queue = queue.then(() => answer(request.headers['webhook-id'], type, data)).catch(console.error);
}

createServer((request, response) => {
  receive(request).then(
    () => response.writeHead(204).end(),
    () => response.writeHead(401).end(),
  );
}).listen(Number(PORT), '127.0.0.1');
