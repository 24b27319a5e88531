import { Unprocessable } from '../dist/src/archive/errors.js';
import { openLinked } from '../dist/src/archive/landing/mirrors.js';
import { repairSeries } from '../dist/src/archive/repair/repair-series.js';
import { repairPatch } from '../dist/src/archive/repair/repair.js';
import { readAnalysis } from '../dist/src/archive/read/mail.js';
import { findDiffs } from '../dist/src/patch/diff/find-diffs.js';
import { readStoreLocation } from '../dist/src/settings/settings.js';
import { loadMatches } from '../dist/src/store/landing/matches.js';
import { loadRepositories } from '../dist/src/store/landing/repositories.js';
import { openArchive } from '../dist/src/plugins.js';
import { printTable, scratchFolder } from './support/measure.mjs';
import { borrowing, compareWithCommit } from './support/scratch-git.mjs';

/** A maintainer's edit can move the edge of a change, but no further than its context reaches. */
const CONTEXT_LINES = 3;
const OUTCOMES = ['byte-exact', 'equal but for space', 'same places', 'other places', 'for another base'];

/** The runs of changed lines in a diff without context, by their lines in the old file. */
function changesIn(diff) {
  return findDiffs(diff.split('\n')).flatMap(({ path, hunks }) =>
    hunks.map(({ oldStart, oldCount }) => ({ path, first: oldStart, last: oldStart + oldCount })),
  );
}

/** Applies a repair to the commit's parent. Each of its changes should be where the commit has one. */
function judge(git, id, diff) {
  try {
    git(['read-tree', `${id}^`]);
    git(['apply', '--cached', '--3way', '--whitespace=nowarn', '-'], diff);
  } catch {
    return { outcome: 'for another base' };
  }
  const likeness = compareWithCommit(git, id);
  if (likeness) return { outcome: likeness };
  const real = changesIn(git(['diff-tree', '-p', '-U0', `${id}^`, id]));
  const isNear = (a, b) =>
    a.path === b.path && a.first <= b.last + CONTEXT_LINES && b.first <= a.last + CONTEXT_LINES;
  const strays = changesIn(git(['diff-index', '--cached', '-p', '-U0', `${id}^`])).filter(
    (ours) => !real.some((theirs) => isNear(ours, theirs)),
  );
  return {
    outcome: strays.length > 0 ? 'other places' : 'same places',
    detail: strays.map(({ path, first }) => `${path}:${first}`).join(' '),
  };
}

/** Runs the real `git am`, which checks out only the files that it needs. */
function isTakenByAm(git, { base, mbox }) {
  const inWorkTree = ['-C', scratchFolder(), '--work-tree=.'];
  try {
    git(['update-ref', '--no-deref', 'HEAD', base]);
    git(['read-tree', base]);
    git([...inWorkTree, '-c', 'user.name=Max', '-c', 'user.email=max@example.org', 'am'], mbox);
    return true;
  } catch {
    if (git(['cat-file', '--batch-check'], base).includes('commit')) git([...inWorkTree, 'am', '--quit']);
    return false;
  }
}

async function repairEachSeries(store, gits, rows, verbose) {
  const tally = { 'git am takes it': 0, 'git am fails': 0, refused: 0 };
  const current = rows.filter(({ series, replaced }) => series !== null && !replaced);
  for (const row of new Map(current.map((each) => [each.series, each])).values()) {
    try {
      const repair = await repairSeries(store, { row });
      const isTaken = gits.some((git) => isTakenByAm(git, repair));
      tally[isTaken ? 'git am takes it' : 'git am fails']++;
      if (!isTaken) console.log(`git am fails: the series of <${row.message_id}>`);
    } catch (error) {
      if (!(error instanceof Unprocessable)) throw error;
      tally.refused++;
      if (verbose) console.log(error.message);
    }
  }
  return tally;
}

export default async function damageBenchmark(folder, { verbose }) {
  const store = await openArchive(readStoreLocation({ PATCHTRAIL_DATA: folder }));
  const db = store.read;
  const gits = new Map(
    (await loadRepositories(db)).map((row) => [row.id, borrowing(openLinked(row).repository.path).git]),
  );
  const rows = await db.selectFrom('messages').selectAll().where('damaged', '=', 1).orderBy('date').execute();
  const results = [];
  for (const row of rows) {
    const landing = (await loadMatches(db, 'message', [row.id])).find(({ landed }) => landed);
    const { outcome, detail = '' } = await repairPatch(store, { row }).then(
      ({ diff }) =>
        landing ? judge(gits.get(landing.repository), landing.hash, diff) : { outcome: 'repaired' },
      (error) => {
        if (!(error instanceof Unprocessable)) throw error;
        return { outcome: 'refused', detail: error.cause.message };
      },
    );
    results.push({ outcome, hasLanded: !!landing });
    if (verbose ? outcome === 'byte-exact' : !/^(?:refused|other|for another)/.test(outcome)) continue;
    const damage = (await readAnalysis(db, row.id)).patch?.damage.join(',');
    const landed = landing ? `landed as ${landing.hash.slice(0, 12)} (${landing.evidence})` : 'not landed';
    console.log(`${outcome}: <${row.message_id}> ${damage}; ${landed}${detail && `\n  ${detail}`}`);
  }
  const series = await repairEachSeries(store, [...gits.values()], rows, verbose);
  await store.close();

  const count = (group, outcome) => group.filter((each) => each.outcome === outcome).length;
  const landed = results.filter(({ hasLanded }) => hasLanded);
  const shares = Object.entries({ landed, all: results }).map(([name, group]) => {
    const refused = count(group, 'refused');
    return [name, group.length, group.length - refused, refused];
  });
  printTable([['damaged patches', 'in all', 'repaired', 'refused'], ...shares]);
  printTable([['beside the commit', 'repairs'], ...OUTCOMES.map((name) => [name, count(landed, name)])]);
  printTable([['repaired mbox', 'series'], ...Object.entries(series)]);
}
