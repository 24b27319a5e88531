import { hash } from 'node:crypto';
import { titleSimilarity, normaliseTitle } from '../dist/src/patch/similarity.js';
import { formatPerson, isSamePerson } from '../dist/src/mail/person.js';
import { run, scratchFolder } from './support/measure.mjs';

const SAMPLE_SIZE = 50;
const FILES_SHOWN = 3;
const NEAREST_SHOWN = 2;

/** Each series as its key mail, with the titles and files of its patches. Oldest first. */
function seriesIn(records) {
  const all = new Map();
  for (const { messageId, date, from, subject, series } of records) {
    if (series?.key !== messageId) continue;
    all.set(messageId, { ...series, date: date ?? '', from, subject, titles: [], files: new Set() });
  }
  for (const { series, subject, patch } of records) {
    const own = all.get(series?.key);
    own?.titles.push(normaliseTitle((subject ?? '').replace(/\[.*?\]/g, '')));
    for (const { path } of patch?.files ?? []) own?.files.add(path);
  }
  return all;
}

/** Ranking by a hash gives the same sample for a seed in whatever order the mail came. */
function sample(series, seed) {
  return series
    .map((each) => ({ each, rank: hash('sha1', `${seed} ${each.key}`) }))
    .sort((a, b) => (a.rank < b.rank ? -1 : 1))
    .slice(0, SAMPLE_SIZE)
    .map(({ each }) => each);
}

function print(label, { date, from, subject, files }) {
  const names = [...files].slice(0, FILES_SHOWN).map((path) => path.split('/').slice(-2).join('/'));
  const more = files.size > FILES_SHOWN ? ` +${files.size - FILES_SHOWN}` : '';
  console.log(
    `${label.padEnd(8)}${date.slice(0, 16)} ${formatPerson(from)}: ${subject} {${names.join()}${more}}`,
  );
}

/** Where a missed version would be: the author's last series, the last in the same files, the likest titles. */
function printCandidates(series, all) {
  const earlier = all.filter((other) => other !== series && other.date <= series.date).reverse();
  const own = earlier.filter(({ from }) => isSamePerson(from, series.from));
  const likeness = ({ titles }) =>
    Math.max(...titles.flatMap((title) => series.titles.map((mine) => titleSimilarity(mine, title))));
  const likest = (among) => among.toSorted((a, b) => likeness(b) - likeness(a))[0];
  const sharedFiles = ({ files }) =>
    [...files].filter((path) => series.files.has(path)).length / Math.max(files.size, series.files.size);
  const shown = new Set([undefined]);
  for (const [label, other] of [
    ...own.slice(0, NEAREST_SHOWN).map((other) => ['nearest', other]),
    ['files', own.find((other) => sharedFiles(other) > 0)],
    ['anyone', earlier.find((other) => sharedFiles(other) >= 0.5)],
    ['title', likest(own.filter((other) => likeness(other) >= 0.2))],
    ['anyone', likest(earlier.filter((other) => likeness(other) >= 0.5))],
  ]) {
    if (!shown.has(other)) print(label, other);
    shown.add(other);
  }
}

export function printSamples(records, seed) {
  const byKey = seriesIn(records);
  const all = [...byKey.values()];
  const linked = all.filter(({ previous }) => previous);
  const unlinked = all.filter(({ previous, version }) => !previous && version >= 2);

  console.log(`Of ${all.length} series, ${linked.length} have a previous one. Is each link right?\n`);
  for (const [at, series] of sample(linked, seed).entries()) {
    print(`L${at + 1}`, series);
    print('revises', byKey.get(series.previous));
    console.log();
  }
  console.log(`${unlinked.length} are v2 or later and have none. Is an earlier version in the archive?\n`);
  for (const [at, series] of sample(unlinked, seed).entries()) {
    print(`U${at + 1}`, series);
    printCandidates(series, all);
    console.log();
  }
}

export default async function revisionSamples(paths, { seed = 1 }) {
  const env = { PATCHTRAIL_DATA: scratchFolder() };
  await run(env, 'import', '--list', 'sample', ...paths);
  const lines = (await run(env, 'export', '--format', 'jsonl')).split('\n').filter(Boolean);
  printSamples(
    lines.map((line) => JSON.parse(line)),
    seed,
  );
}
