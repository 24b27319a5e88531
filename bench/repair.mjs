import { hash } from 'node:crypto';
import { join } from 'node:path';
import { Unprocessable } from '../dist/src/archive/errors.js';
import { extract } from '../dist/src/archive/parse/extract.js';
import { importMail } from '../dist/src/archive/ingest/import.js';
import { repairPatch } from '../dist/src/archive/repair/repair.js';
import { addRepository } from '../dist/src/archive/repositories/repositories.js';
import { syncRepository } from '../dist/src/archive/repositories/sync.js';
import { requireMail } from '../dist/src/archive/read/mail.js';
import { fileSource } from '../dist/src/sources/files/file-source.js';
import { openArchive } from '../dist/src/plugins.js';
import { asPageText, wrapped } from '../test/support/damage.ts';
import { borrowing, compareWithCommit } from './support/scratch-git.mjs';
import { printTable, scratchFolder } from './support/measure.mjs';

function sample({ git, tip }, count, seed) {
  const commits = git(['rev-list', '--no-merges', '--min-parents=1', tip]).trim().split('\n');
  const chosen = [];
  for (const id of commits.sort((a, b) => (hash('sha1', seed + a) < hash('sha1', seed + b) ? -1 : 1))) {
    const diff = git(['diff-tree', '-p', '--no-commit-id', id]);
    const head = git(['log', '-1', '--format=From: %an <%ae>%nDate: %aD%nSubject: [PATCH] %s', id]);
    if (/^@@/m.test(diff) && chosen.push({ id, head, diff }) === count) break;
  }
  return chosen;
}

/** Applies a repair to the commit's parent, and compares the result with the commit. */
function judge(git, id, diff) {
  try {
    git(['read-tree', `${id}^`]);
    git(['apply', '--cached', '--whitespace=nowarn', '-'], diff);
  } catch {
    return 'for another base';
  }
  return compareWithCommit(git, id) ?? 'wrong';
}

async function tryAll(git, path, commits, damage, { syncs, givesBase, verbose }) {
  const store = await openArchive({ file: join(scratchFolder(), 'archive.sqlite') });
  const mails = commits.map(({ id, head, diff }) => {
    const raw = Buffer.from(`${head}Message-ID: <${id}@example.org>\n\nWhy.\n\n${damage(diff)}\n`, 'latin1');
    return { raw, size: raw.length, origin: id };
  });
  await importMail(store, extract, fileSource(mails), { list: 'list', isNews: false });
  const linked = await addRepository(store, { list: 'list', path, ref: 'HEAD' });
  if (syncs) await syncRepository(store, linked.id);
  const tally = { 'byte-exact': 0, 'equal but for space': 0, refused: 0, 'for another base': 0, wrong: 0 };
  for (const { id } of commits) {
    const row = await requireMail(store.read, `${id}@example.org`);
    let reason = '';
    const outcome = await repairPatch(store, { row, base: givesBase ? `${id}^` : undefined }).then(
      ({ diff }) => judge(git, id, diff),
      (error) => {
        if (!(error instanceof Unprocessable)) throw error;
        reason = error.message;
        return 'refused';
      },
    );
    tally[outcome]++;
    if (verbose && outcome !== 'byte-exact') console.log(damage.name, id, outcome, reason);
  }
  await store.close();
  return tally;
}

export default async function repairBenchmark(path, { count, seed, verbose }) {
  const borrowed = borrowing(path);
  const commits = sample(borrowed, count, seed);
  const setups = {
    'after a sync': { syncs: true },
    'with --base, no sync': { givesBase: true },
    'by date, no sync': {},
  };
  const rows = [];
  for (const [name, damage] of Object.entries({ 'page text': asPageText, wrapped }))
    for (const [setup, options] of Object.entries(setups)) {
      const tally = await tryAll(borrowed.git, path, commits, damage, { ...options, verbose });
      rows[0] ??= [`${commits.length} commits`, ...Object.keys(tally)];
      rows.push([`${name}, ${setup}`, ...Object.values(tally)]);
    }
  printTable(rows);
}
