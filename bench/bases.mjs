// How many series that landed whole get a base, and whether real `git am` agrees with every base that is given.
// The archive needs a synced repository, and gains the bases.
import { execFileSync } from 'node:child_process';
import { hash } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { median, rollups } from 'd3-array';
import { readSeriesWithBase } from '../dist/src/archive/bases/on-demand.js';
import { openLinked } from '../dist/src/archive/landing/mirrors.js';
import { readSeriesMbox } from '../dist/src/archive/read/downloads.js';
import { loadRows } from '../dist/src/store/index/messages.js';
import { loadRepositories } from '../dist/src/store/landing/repositories.js';
import { openArchive } from '../dist/src/plugins.js';

const SEED = 'bases';

async function listLandedWhole(db) {
  const landed = db.selectFrom('matches').select('message').where('landed', '=', 1);
  const patches = db
    .selectFrom('messages')
    .select('series')
    .where('kind', '=', 'patch')
    .where('replaced', '=', 0)
    .where('series', 'is not', null);
  const rows = await db
    .selectFrom('series')
    .select('id')
    .where('complete', '=', 1)
    .where('id', 'in', patches)
    .where('id', 'not in', patches.where('id', 'not in', landed))
    .execute();
  return loadRows(
    db,
    'id',
    rows.map(({ id }) => id),
  );
}

/** Returns a function that tries `git am` in a clone. Its work tree is sparse, and git adds the files that it needs. */
function cloneOf(path, folder) {
  const env = {
    PATH: process.env.PATH,
    GIT_COMMITTER_NAME: 'Bench',
    GIT_COMMITTER_EMAIL: 'bench@example.org',
  };
  const git = (args, input) => execFileSync('git', args, { cwd: folder, env, input, stdio: 'pipe' });
  git(['clone', '--quiet', '--shared', '--sparse', '--config=gc.auto=0', path, '.']);
  return (commit, mbox) => {
    git(['checkout', '--quiet', '--force', '--detach', commit]);
    try {
      git(['am', '--quiet'], mbox);
      return null;
    } catch (error) {
      git(['am', '--quit']);
      return String(error.stderr);
    }
  };
}

export default async function measureBases(data, { count }) {
  process.env.PATCHTRAIL_DATA = data;
  const store = await openArchive({ file: join(data, 'archive.sqlite') });
  const scratch = mkdtempSync(join(tmpdir(), 'patchtrail-bases-'));
  try {
    const clones = new Map();
    for (const row of await loadRepositories(store.read))
      clones.set(
        row.id,
        cloneOf(openLinked(store, row).repository.path, mkdtempSync(join(scratch, 'clone-'))),
      );
    const all = await listLandedWhole(store.read);
    const rank = (row) => hash('sha1', `${SEED} ${row.message_id}`);
    const sample = all.sort((a, b) => rank(a).localeCompare(rank(b))).slice(0, count);
    const results = [];
    for (const row of sample) {
      const started = performance.now();
      const { base, patches } = await readSeriesWithBase(store, row);
      const ms = performance.now() - started;
      const mbox = base && (await readSeriesMbox(store, { row, dependencies: base.needs.length > 0 }));
      const failure = base && clones.get(base.repository)(base.commit, Buffer.concat(mbox));
      if (!base) console.log(`no base: ${row.message_id} (${patches.length} patches)`);
      if (failure) console.log(`git am fails: ${row.message_id} on ${base.commit}\n${failure}`);
      results.push({ base, failure, ms });
    }
    const given = results.filter(({ base }) => base);
    const failed = given.filter(({ failure }) => failure).length;
    console.log({
      landedWhole: all.length,
      sampled: sample.length,
      withBase: given.length,
      byEvidence: Object.fromEntries(
        rollups(
          given,
          (same) => same.length,
          ({ base }) => base.evidence,
        ),
      ),
      gitAmFailed: failed,
      medianMs: Math.round(median(results, ({ ms }) => ms)),
    });
    if (failed > 0 || given.length < 0.95 * sample.length) process.exitCode = 1;
  } finally {
    await store.close();
    rmSync(scratch, { recursive: true, force: true });
  }
}
