// What a page costs, and what readers and new mail notice while crawlers take all that they can get.
import { hash, randomInt } from 'node:crypto';
import { cpSync, readFileSync } from 'node:fs';
import { Agent, get } from 'node:http';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { mean, range, rollups, sort } from 'd3-array';
import { indexByJobs } from '../dist/src/archive/ingest/indexer.js';
import { takeIn } from '../dist/src/archive/ingest/intake.js';
import { startSession } from '../dist/src/archive/access/sessions.js';
import { linksOf } from '../dist/src/http/links.js';
import { openArchive } from '../dist/src/plugins.js';
import { asDaemon, environment, startDaemon } from '../test/support/cli.ts';
import { mail } from '../test/support/mail.ts';
import { startNginx } from '../test/support/nginx.ts';
import { freePort, startProcess, startServer } from '../test/support/processes.ts';
import {
  childrenOf,
  megabytesOf,
  percentile,
  printTable,
  proportionalMegabytesOf,
  run,
  scratchFolder,
  stopAtExit,
} from './support/measure.mjs';

const BASE_PATH = '/archive';
const CLOCK_TICK_MS = 10;
const READER_PAUSE_MS = 25;
/** Half of an anonymous reader's requests go to this many pages, as when a link is passed around. */
const POPULAR_PAGES = 10;
const WORDS = ['memory', 'timeout', 'cleanup', 'kernel', 'build', 'error', 'signal', 'mount'];
const agent = new Agent({ keepAlive: true });

function ask(url, headers = {}) {
  const started = performance.now();
  return new Promise((done) => {
    const end = (status, etag) => done({ status, etag, ms: performance.now() - started });
    get(url, { agent, headers }, (answer) =>
      answer.resume().on('close', () => end(answer.complete ? answer.statusCode : 0, answer.headers.etag)),
    ).on('error', () => end(0));
  });
}

/** The processor time of a process and all below it, living or ended. */
function processorMs(pid) {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8')
    .replace(/^.*\) /, '')
    .split(' ');
  const own = fields.slice(11, 15).reduce((sum, ticks) => sum + ticks * CLOCK_TICK_MS, 0);
  return childrenOf(pid).reduce((sum, child) => sum + processorMs(child), own);
}

/** No page is asked for twice, except for its 304, and other pages warm the server up. */
async function measureCosts(name, server, links, ids, count) {
  async function costOf(urls, tags = []) {
    const [before, answers] = [processorMs(server.child.pid), []];
    for (const [at, url] of urls.entries())
      answers.push(await ask(url, tags[at] ? { 'if-none-match': tags[at] } : {}));
    const wrong = answers.find(({ status }) => status !== (tags[0] ? 304 : 200));
    if (wrong) throw new Error(`${name} answered with status ${wrong.status}`);
    return {
      ms: (processorMs(server.child.pid) - before) / urls.length,
      tags: answers.map(({ etag }) => etag),
    };
  }
  const take = (kind, share) => ids.splice(0, count * share).map(links[kind]);
  await costOf([...take('thread', 0.25), ...take('mail', 1)]);
  const [mails, threads] = [take('mail', 1), take('thread', 0.25)];
  const [ofMail, ofThread] = [await costOf(mails), await costOf(threads)];
  const unchanged = ofMail.tags[0] ? (await costOf(mails, ofMail.tags)).ms : 'no ETag';
  await server.stop();
  return [name, ofMail.ms, ofThread.ms, unchanged];
}

async function compareCosts(env, list, ids, { before, publicInbox, pages }) {
  const rows = [['Processor time in ms', 'mail page', 'thread page', '304 of a mail page']];
  const api = ['run', '--role', 'api'];
  const measure = async (name, server, links = linksOf(list, server.url)) =>
    rows.push(await measureCosts(name, stopAtExit(server), links, [...ids], pages));
  if (before) {
    const main = resolve(before, 'dist/src/cli/main.js');
    const program = startProcess(process.execPath, [main, ...api], { env: environment(env) });
    await measure('before', await asDaemon(program));
  }
  await measure('patchtrail', await startDaemon(env, api));
  if (publicInbox) {
    const port = await freePort();
    const options = { env: { PATH: process.env.PATH, PI_CONFIG: resolve(publicInbox, 'config') } };
    const theirs = await startServer('public-inbox-httpd', ['-W0', '-l', `127.0.0.1:${port}`], port, options);
    await measure('public-inbox', theirs, linksOf('list', `http://127.0.0.1:${port}`));
  }
  printTable(rows);
}

const pick = (items) => items[randomInt(items.length)];
const newAddress = () => ({
  'x-forwarded-for': `10.${range(3)
    .map(() => randomInt(256))
    .join('.')}`,
});

/** A crawler that heeds neither robots.txt nor Retry-After. One request in five goes to a series or a costly link. */
function crawledPath(links, { ids, patches }) {
  const kind = randomInt(100);
  if (kind < 55) return links.mail(pick(ids));
  if (kind < 80) return links.thread(pick(ids));
  if (kind < 90) return links.series(pick(patches));
  if (kind < 95) return links.search({ q: `${pick(WORDS)} ${pick(WORDS)}` });
  if (kind < 99) return pick([links.similar, links.repair])(pick(patches));
  return pick([`${links.root}all.mbox.gz`, links.search({ q: pick(WORDS), x: 'm' })]);
}

/** Stores a mail as a poller does, and waits until the daemon has indexed it. */
async function timeNewMail(store, list) {
  const id = `${hash('sha1', String(performance.now()))}@example.org`;
  const started = performance.now();
  const raw = Buffer.from(mail({ id }));
  const mails = [{ raw, size: raw.length, origin: 'the benchmark' }];
  await takeIn(store, [{ mails, position: 1 }], {
    name: 'benchmark',
    indexer: indexByJobs(() => {}),
    screen: () => ({ lists: [list], isNews: true }),
    afterCommit() {},
  });
  const row = store.read.selectFrom('messages').select('id').where('message_id', '=', id);
  while (!(await row.executeTakeFirst())) await sleep(20);
  return performance.now() - started;
}

async function measurePhase({ store, list, daemon, session, sample }, url, connections, seconds) {
  const links = linksOf(list, url + BASE_PATH);
  const end = performance.now() + seconds * 1000;
  async function repeat(work, pause = 0) {
    const results = [];
    while (performance.now() < end) {
      results.push(await work());
      if (pause) await sleep(pause);
    }
    return results;
  }
  const page = (ids) => pick([links.mail, links.mail, links.thread])(pick(ids));
  const headers = () => ({ ...newAddress(), 'accept-encoding': 'gzip' });
  const popular = sample.ids.slice(0, POPULAR_PAGES);
  const crawling = range(connections).map(() => repeat(() => ask(crawledPath(links, sample), headers())));
  const [known, stranger, indexing, proportional, resident] = await Promise.all([
    repeat(
      () => ask(page(sample.ids), { ...headers(), cookie: `patchtrail_session=${session}` }),
      READER_PAUSE_MS,
    ),
    repeat(() => ask(page(pick([popular, sample.ids])), headers()), READER_PAUSE_MS),
    repeat(() => timeNewMail(store, list), 1000),
    repeat(() => proportionalMegabytesOf(daemon.child.pid), 250),
    repeat(() => megabytesOf(daemon.child.pid), 250),
  ]);
  // Downloads that are still going are broken off.
  agent.destroy();
  const crawled = (await Promise.all(crawling)).flatMap((answers) => answers.slice(0, -1));
  const times = (answers, percent) =>
    Math.round(
      percentile(
        answers.map(({ ms }) => ms),
        percent,
      ),
    );
  const errors = (answers) => `${answers.filter(({ status }) => status !== 200).length} of ${answers.length}`;
  return {
    'signed in: p50, ms': times(known, 50),
    'signed in: p95, ms': times(known, 95),
    'signed in: errors': errors(known),
    'anonymous: p50, ms': times(stranger, 50),
    'anonymous: p95, ms': times(stranger, 95),
    'anonymous: errors': errors(stranger),
    'new mail indexed: mean, ms': Math.round(mean(indexing)),
    'new mail indexed: longest, ms': Math.round(Math.max(...indexing)),
    'most memory (PSS), MB': Math.round(Math.max(...proportional)),
    'most memory (sum of RSS), MB': Math.round(Math.max(...resident)),
    "crawlers' answers by status": sort(
      rollups(
        crawled,
        ({ length }) => length,
        ({ status }) => status,
      ),
      ([status]) => status,
    )
      .map((pair) => pair.join(': '))
      .join(', '),
  };
}

async function compareLoads(env, store, list, sample, { connections, seconds }) {
  const port = await freePort();
  const proxy = `http://127.0.0.1:${port}`;
  const token = /\S{30,}/.exec(await run(env, 'token', 'create', `crawl-${Date.now()}`))[0];
  const session = await startSession(store, token);
  if (!session) throw new Error('cannot sign in');
  const behindProxy = { PATCHTRAIL_TRUST_PROXY: '127.0.0.1', PATCHTRAIL_PUBLIC_URL: proxy + BASE_PATH };
  const daemon = stopAtExit(await startDaemon({ ...env, ...behindProxy }));
  // nginx takes the crawler's address from the header, as it would from the connection.
  const nginx = await startNginx(
    join(scratchFolder(), 'nginx'),
    port,
    daemon.url,
    'set_real_ip_from 127.0.0.1; real_ip_header X-Forwarded-For;',
  );
  stopAtExit(nginx);
  const measure = (...args) => measurePhase({ store, list, daemon, session, sample }, ...args);
  try {
    await measure(daemon.url, 0, seconds / 2);
    const phases = {
      idle: await measure(daemon.url, 0, seconds / 2),
      crawled: await measure(daemon.url, connections, seconds),
      'crawled, behind nginx': await measure(proxy, connections, seconds),
    };
    const rows = Object.keys(phases.idle).map((name) => [
      name,
      ...Object.values(phases).map((each) => each[name]),
    ]);
    printTable([[`${connections} connections`, ...Object.keys(phases)], ...rows]);
  } finally {
    await Promise.all([nginx.stop(), daemon.stop()]);
  }
}

export default async function crawl(data, options) {
  const env = { PATCHTRAIL_DATA: scratchFolder() };
  cpSync(data, env.PATCHTRAIL_DATA, { recursive: true });
  const store = await openArchive({ file: join(env.PATCHTRAIL_DATA, 'archive.sqlite') });
  const { list } = await store.read
    .selectFrom('message_lists')
    .select('list')
    .limit(1)
    .executeTakeFirstOrThrow();
  const stored = await store.read.selectFrom('messages').select(['message_id', 'kind']).execute();
  const rows = sort(stored, ({ message_id }) => hash('sha1', message_id));
  const ids = rows.map(({ message_id }) => message_id);
  const patches = rows.flatMap(({ kind, message_id }) => (kind === 'patch' ? message_id : []));
  if (options.pages > 0) await compareCosts(env, list, ids, options);
  if (options.seconds > 0) await compareLoads(env, store, list, { ids, patches }, options);
  await store.close();
}
