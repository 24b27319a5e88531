import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readFileSync } from 'node:fs';
import { printTable, run, scratchFolder, secondsOf } from './support/measure.mjs';

const CUTS = 4;

const jsonLines = (text) =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));

/** `git log -p` ends at a missing blob, so it is started again after each such commit. */
async function logPatches(git, path) {
  for (let commits = git('rev-list', '--no-merges', 'HEAD').split('\n'); commits.length > 0;) {
    const child = spawn(
      'git',
      ['-C', path, 'log', '-p', '--no-walk=unsorted', '--stdin', '--format=%x01%H'],
      {
        stdio: ['pipe', 'pipe', 'ignore'],
      },
    );
    child.stdin.end(commits.join('\n'));
    let shown = 0;
    for await (const chunk of child.stdout)
      for (let at = 0; (at = chunk.indexOf(1, at) + 1) > 0;) if (at === 1 || chunk[at - 2] === 10) shown++;
    const status = child.exitCode ?? (await once(child, 'exit'))[0];
    commits = status === 0 ? [] : commits.slice(shown + 1);
  }
}

async function syncCopy(archive, path, ...options) {
  const env = { PATCHTRAIL_DATA: scratchFolder() };
  cpSync(archive, env.PATCHTRAIL_DATA, { recursive: true });
  await run(env, 'repo', 'add', '--list', 'list', path, ...options);
  const seconds = await secondsOf(() => run(env, 'repo', 'sync'));
  const patches = jsonLines(await run(env, 'search', 'is:patch', '--json', '--limit', '1000000'));
  return { env, seconds, patches: new Map(patches.map((patch) => [patch.messageId, patch])) };
}

function score(label, pairs, patches, verbose) {
  const tally = { found: 0, other: 0, none: 0 };
  for (const { messageId, commit } of pairs) {
    const patch = patches.get(messageId);
    const landed = patch?.landed.map((each) => each.commit) ?? [];
    const outcome = landed.includes(commit) ? 'found' : landed.length > 0 ? 'other' : 'none';
    tally[outcome]++;
    if (verbose && outcome !== 'found')
      console.log(label, outcome, messageId, commit, patch?.landedRevision, landed);
  }
  return [label, pairs.length, ...Object.values(tally)];
}

export default async function landingBenchmark(path, mail, pairsFile, { verbose }) {
  const git = (...args) =>
    execFileSync('git', ['-C', path, ...args], { encoding: 'utf8', maxBuffer: 1e9 }).trim();
  const pairs = jsonLines(readFileSync(pairsFile, 'utf8'));
  const archive = scratchFolder();
  await run({ PATCHTRAIL_DATA: archive }, 'import', '--list', 'list', mail);

  const logSeconds = await secondsOf(() => logPatches(git, path));
  const linked = await syncCopy(archive, path);
  const againSeconds = await secondsOf(() => run(linked.env, 'repo', 'sync'));
  const [{ commits, skipped, matched }] = jsonLines(await run(linked.env, 'repo', 'list', '--json'));
  const unlinked = await syncCopy(archive, path, '--ignore-links');
  const rows = [
    ['Known pairs', 'Patches', 'Their commit', 'Only another', 'None'],
    score('all rules', pairs, linked.patches, verbose),
    score('without links', pairs, unlinked.patches, verbose),
  ];

  const history = git('rev-list', '--first-parent', '--reverse', 'HEAD').split('\n');
  const places = pairs
    .map(({ commit }) => history.indexOf(commit))
    .filter((at) => at > 0)
    .sort((a, b) => a - b);
  for (let cut = 0; cut < CUTS; cut++) {
    const at = places[Math.floor((cut * places.length) / CUTS)];
    const { patches } = await syncCopy(archive, path, '--ignore-links', '--ref', history[at - 1]);
    const kept = new Set(history.slice(0, at));
    const day = git('log', '-1', '--format=%cs', history[at - 1]);
    const pending = pairs.filter(({ commit }) => !kept.has(commit));
    rows.push(score(`pending, history cut at ${day}`, pending, patches, false));
  }
  printTable(rows);
  console.log(
    `\n${commits} commits, ${skipped} skipped, ${matched} matched among ${linked.patches.size} patches`,
  );
  printTable([
    ['git log -p, s', logSeconds],
    ['First sync, s', linked.seconds],
    ['Times git log -p', linked.seconds / logSeconds],
    ['Sync with nothing new, s', againSeconds],
  ]);
}
