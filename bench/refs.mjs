// Whether real `git fetch` of a series' ref gives what real `git am` of its mbox gives, and whether `git range-diff` works.
// The archive needs a published repository with a local path, and gains the bases.
import { execFileSync } from 'node:child_process';
import { hash } from 'node:crypto';
import { join } from 'node:path';
import { median, quantile, sort } from 'd3-array';
import { openArchive } from '../dist/src/plugins.js';
import { loadRepositories } from '../dist/src/store/landing/repositories.js';
import { startDaemon } from '../test/support/cli.ts';
import { scratchFolder } from './support/measure.mjs';

async function readArchive(data) {
  const store = await openArchive({ file: join(data, 'archive.sqlite') });
  const complete = store.read.selectFrom('series').select('id').where('complete', '=', 1);
  const keys = await store.read
    .selectFrom('messages')
    .select('message_id')
    .where('id', 'in', complete)
    .execute();
  const repositories = await loadRepositories(store.read);
  await store.close();
  return { keys: keys.map(({ message_id }) => message_id), repositories };
}

/** The work tree is sparse, and git adds the files that it needs. */
function cloneOf(path) {
  const cwd = scratchFolder();
  const git = (args, { input, ...env } = {}) =>
    String(
      execFileSync('git', args, {
        cwd,
        env: { PATH: process.env.PATH, ...env },
        input,
        stdio: 'pipe',
        maxBuffer: 1e9,
      }),
    ).trim();
  git([
    'clone',
    '--quiet',
    '--shared',
    '--sparse',
    '--config=gc.auto=0',
    '--config=fetch.recurseSubmodules=false',
    '--config=maintenance.auto=false',
    path,
    '.',
  ]);
  return git;
}

function applyWithAm(git, base, mbox) {
  git(['checkout', '--quiet', '--force', '--detach', base]);
  git(['am', '--quiet'], {
    input: mbox,
    GIT_COMMITTER_NAME: 'patchtrail',
    GIT_COMMITTER_EMAIL: 'patchtrail@patchtrail.invalid',
    GIT_COMMITTER_DATE: `@${git(['log', '-1', '--format=%ct', base])} +0000`,
  });
}

export default async function measureRefs(data, { count, seed }) {
  const { keys, repositories } = await readArchive(data);
  const clones = new Map(repositories.map(({ id, path }) => [id, cloneOf(path)]));
  const daemon = await startDaemon({ PATCHTRAIL_DATA: data }, ['run', '--role', 'api']);
  const ask = (key, rest = '') => daemon.get(`/api/v1/series/${encodeURIComponent(key)}${rest}`);
  const counts = {
    tried: 0,
    withBase: 0,
    withRef: 0,
    sameTree: 0,
    sameCommit: 0,
    withEarlierRef: 0,
    rangeDiffs: 0,
  };
  const times = { record: [], fetch: [] };
  const timed = async (name, work) => {
    const started = performance.now();
    const result = await work();
    times[name].push(performance.now() - started);
    return result;
  };
  try {
    for (const key of sort(keys, (each) => hash('sha1', `${seed} ${each}`))) {
      if (counts.withBase === count) break;
      counts.tried++;
      const { base, git: ref, previous } = await timed('record', async () => (await ask(key)).json());
      if (!base) continue;
      counts.withBase++;
      if (!ref) console.log(`no ref: ${key}, with evidence "${base.evidence}"`);
      if (!ref) continue;
      counts.withRef++;
      const git = clones.get(base.repository);
      await timed('fetch', () => git(['fetch', '--quiet', ref.url, ref.ref]));
      const mbox = await ask(key, `/mbox?dependencies=${base.needs.length > 0}`);
      applyWithAm(git, base.commit, Buffer.from(await mbox.arrayBuffer()));
      const [ours, theirs, ourTree, theirTree] = git([
        'rev-parse',
        'FETCH_HEAD',
        'HEAD',
        'FETCH_HEAD^{tree}',
        'HEAD^{tree}',
      ]).split('\n');
      counts.sameTree += Number(ourTree === theirTree);
      if (ours === theirs && ours === ref.commit) counts.sameCommit++;
      else console.log(`another commit: ${key}`);
      const earlier = previous && (await (await ask(previous)).json());
      if (earlier?.git?.url !== ref.url) continue;
      counts.withEarlierRef++;
      git(['fetch', '--quiet', ref.url, earlier.git.ref]);
      if (
        git(['range-diff', `${earlier.base.commit}..${earlier.git.commit}`, `${base.commit}..${ref.commit}`])
      )
        counts.rangeDiffs++;
    }
  } finally {
    await daemon.stop();
  }
  const spread = (all) => `${Math.round(median(all))} / ${Math.round(quantile(all, 0.95))}`;
  console.log({ ...counts, firstRecordMs: spread(times.record), fetchMs: spread(times.fetch) });
  if (counts.sameTree < counts.withRef || counts.rangeDiffs < counts.withEarlierRef) process.exitCode = 1;
}
