import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { sum } from 'd3-array';
import { environment, MAIN, startDaemon } from '../test/support/cli.ts';
import { startProcess } from '../test/support/processes.ts';
import { megabytesOf, percentile, printTable, scratchFolder, secondsOf } from './support/measure.mjs';
import { multiplyMail } from './support/multiply.mjs';
import { COMMON_QUERIES, QUERIES, timePage, WORD_QUERIES } from './support/queries.mjs';

const WARMING_ROUNDS = 2;
const ROUNDS = 5;
const QUEUE_REQUESTS_PER_ROUND = 10;

/** Imports each path as a list of its own into a new archive, and follows the memory of all its processes. */
async function timeImport(paths) {
  const env = { PATCHTRAIL_DATA: scratchFolder() };
  const total = { env, mails: 0, seconds: 0, megabytes: 0 };
  // One import must not pay for the writes of the last.
  execFileSync('sync');
  for (const [at, path] of paths.entries()) {
    const args = [MAIN, 'import', '--json', '--list', `list${at}`, path];
    const program = startProcess(process.execPath, args, { env: environment(env) });
    const sample = () => (total.megabytes = Math.max(total.megabytes, megabytesOf(program.child.pid)));
    const watch = setInterval(sample, 200);
    total.seconds += await secondsOf(() => program.ended);
    clearInterval(watch);
    if (program.child.exitCode !== 0) throw new Error(program.stderr());
    total.mails += JSON.parse(program.stdout()).read;
  }
  return total;
}

async function multiplyAll(paths, times, folder) {
  mkdirSync(folder, { recursive: true });
  const mboxes = paths.map((_, at) => join(folder, `list${at}-times-${times}.mbox`));
  for (const [at, mbox] of mboxes.entries()) {
    if (existsSync(mbox)) continue;
    await multiplyMail(paths[at], times, `${mbox}.unfinished`);
    renameSync(`${mbox}.unfinished`, mbox);
  }
  return mboxes;
}

/** Asks both archives in turn, since the speed of a shared machine drifts. */
async function timePages(archives, list) {
  const daemons = await Promise.all(archives.map(({ env }) => startDaemon(env, ['run', '--role', 'api'])));
  const pages = {
    'Search page': QUERIES.map((q) => `/${list}/?${new URLSearchParams({ q, sort: 'date' })}`),
    'Ranked page': WORD_QUERIES.map((q) => `/${list}/?${new URLSearchParams({ q })}`),
    'Ranked page, common words': COMMON_QUERIES.map((q) => `/${list}/?${new URLSearchParams({ q })}`),
    'Latest discussions': Array(QUEUE_REQUESTS_PER_ROUND).fill(`/${list}/?view=discussions`),
    'Queue page': Array(QUEUE_REQUESTS_PER_ROUND).fill(`/${list}/`),
  };
  const rows = [];
  for (const [label, paths] of Object.entries(pages)) {
    const times = daemons.map(() => []);
    for (let round = -WARMING_ROUNDS; round < ROUNDS; round++)
      for (const [at, { url }] of daemons.entries())
        for (const path of paths) {
          const ms = await timePage(url + path);
          if (round >= 0) times[at].push(ms);
        }
    const [real, multiplied] = times.map((each) => [percentile(each, 50), percentile(each, 95)]);
    rows.push([label, ...real, ...multiplied, multiplied[1] / real[1]]);
  }
  await Promise.all(daemons.map((daemon) => daemon.stop()));
  return rows;
}

export default async function scaleBenchmark(small, lists, { times, keep }) {
  const mboxes = await multiplyAll(lists, times, keep ?? scratchFolder());
  // The small import is brief, so it is repeated around the large ones and its median counts.
  const smallRuns = [await timeImport([small])];
  const real = await timeImport(lists);
  smallRuns.push(await timeImport([small]));
  const multiplied = await timeImport(mboxes);
  smallRuns.push(await timeImport([small]));
  const [, median] = smallRuns.sort((a, b) => a.seconds - b.seconds);

  const rateOf = ({ mails, seconds }) => mails / seconds;
  const megabytesOnDisk = (files) => Math.round(sum(files, (file) => statSync(file).size) / 1e6);
  printTable([
    ['Import', 'Mails', 'Seconds', 'Mails/s', "Share of the small one's rate", 'Peak MB', 'Archive MB'],
    ...Object.entries({ small: median, real, multiplied }).map(([label, each]) => [
      label,
      each.mails,
      each.seconds,
      Math.round(rateOf(each)),
      rateOf(each) / rateOf(median),
      Math.round(each.megabytes),
      megabytesOnDisk([join(each.env.PATCHTRAIL_DATA, 'archive.sqlite')]),
    ]),
  ]);
  console.log(`\nThe multiplied mail has ${megabytesOnDisk(mboxes)} MB\n`);
  printTable([
    ['Milliseconds', 'Real, p50', 'Real, p95', 'Multiplied, p50', 'Multiplied, p95', 'Growth of p95'],
    ...(await timePages([real, multiplied], `list${lists.length - 1}`)),
  ]);
}
