import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { environment, MAIN, startDaemon } from '../test/support/cli.ts';
import { startProcess } from '../test/support/processes.ts';
import { percentile, printTable, scratchFolder, secondsOf } from './support/measure.mjs';
import { QUERIES, timePage } from './support/queries.mjs';

const ROUNDS = 5;
const CLIENTS = 4;

/** Imports a path, and follows the kernel's mark of the most memory that the process has held. */
async function timeImport(env, list, path) {
  const program = startProcess(process.execPath, [MAIN, 'import', '--json', '--list', list, path], {
    env: environment(env),
  });
  const peaks = [];
  const watch = setInterval(() => {
    const kilobytes = /VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${program.child.pid}/status`, 'utf8'))?.[1];
    if (kilobytes) peaks.push(Math.round(kilobytes / 1024));
  }, 100);
  program.child.on('exit', () => clearInterval(watch));
  const seconds = await secondsOf(() => program.ended);
  if (program.child.exitCode !== 0) throw new Error(program.stderr());
  return {
    mails: JSON.parse(program.stdout()).read,
    seconds,
    halfway: peaks[peaks.length >> 1],
    peak: peaks.at(-1),
  };
}

async function searchWhile(url, clients, goesOn) {
  const [times, failures] = [[], []];
  const client = async (_, first) => {
    for (let at = first * 7; goesOn(times.length + failures.length); at++) {
      const page = `${url}/api/v1/search?${new URLSearchParams({ q: QUERIES[at % QUERIES.length] })}`;
      await timePage(page).then(
        (ms) => times.push(ms),
        (error) => failures.push(error),
      );
    }
  };
  await Promise.all(Array.from({ length: clients }, client));
  return [times.length, percentile(times, 50), percentile(times, 95), failures.length];
}

export default async function scaleBenchmark(small, large, { load }) {
  const timeSmall = () => timeImport({ PATCHTRAIL_DATA: scratchFolder() }, 'small', small);
  const env = { PATCHTRAIL_DATA: scratchFolder() };
  // The small run is brief, so it is repeated around the large ones and its median counts.
  const [smallRuns, parts] = [[await timeSmall()], []];
  for (const [at, path] of large.entries()) {
    parts.push(await timeImport(env, `list${at}`, path));
    smallRuns.push(await timeSmall());
  }
  const median = smallRuns.sort((a, b) => a.seconds - b.seconds)[(smallRuns.length - 1) >> 1];
  const runs = [['small', median], ...parts.map((each, at) => [`large, part ${at + 1}`, each])];
  const sum = (name) => parts.reduce((total, each) => total + each[name], 0);
  runs.push([
    'large',
    {
      mails: sum('mails'),
      seconds: sum('seconds'),
      halfway: '',
      peak: Math.max(...parts.map(({ peak }) => peak)),
    },
  ]);
  const rateOf = ({ mails, seconds }) => mails / seconds;
  printTable([
    ['Import', 'Mails', 'Seconds', 'Mails/s', "Share of the small run's rate", 'Peak MB halfway', 'Peak MB'],
    ...runs.map(([label, each]) => [
      label,
      each.mails,
      each.seconds,
      Math.round(rateOf(each)),
      rateOf(each) / rateOf(runs[0][1]),
      each.halfway,
      each.peak,
    ]),
  ]);
  console.log(
    `\nThe large archive takes ${Math.round(statSync(join(env.PATCHTRAIL_DATA, 'archive.sqlite')).size / 1e6)} MB\n`,
  );

  const daemon = await startDaemon(env, ['run', '--role', 'api']);
  await searchWhile(daemon.url, 1, (done) => done < QUERIES.length);
  const idle = await searchWhile(daemon.url, 1, (done) => done < ROUNDS * QUERIES.length);
  let isImporting = true;
  const importing = timeImport(env, 'load', load).finally(() => (isImporting = false));
  const busy = await searchWhile(daemon.url, CLIENTS, () => isImporting);
  await importing;
  await daemon.stop();
  printTable([
    ['Search', 'Requests', 'p50 ms', 'p95 ms', 'Failed'],
    ['idle, one client', ...idle],
    [`during an import, ${CLIENTS} clients`, ...busy],
  ]);
}
