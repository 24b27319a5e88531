import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import fc from 'fast-check';
import { Inputs } from '../../src/sources/files/inputs.ts';
import { mbox, series } from '../support/mail.ts';
import { eventually } from '../support/processes.ts';
import { following, useScene } from '../support/scene.ts';

const MBOX = resolve(process.env.PATCHTRAIL_SHARED ?? '../shared', 'corpus/lists/linux-rdma-2019.mbox.gz');
const IS_SLOW = Boolean(process.env.PATCHTRAIL_SLOW_TESTS);
const MAILS = IS_SLOW ? Infinity : 300;
const ROLES = [...(IS_SLOW ? ['worker', 'api'] : []), 'poller', 'poller', 'worker', 'worker', 'api'];
const PATIENCE_MS = 300_000;
const list = 'linux-rdma';
const scene = useScene();

/** Imported mail arrived when its Received header says and live mail arrives now, so only the import would show long use. */
const withoutDeliveryTime = (raw) =>
  Buffer.from(raw.toString('latin1').replace(/^Received:/gim, 'X-Received:'), 'latin1');

async function loadMails() {
  if (!existsSync(MBOX)) {
    process.stderr.write(`Using made-up mail for the cluster: no ${MBOX}; set PATCHTRAIL_SHARED.\n`);
    const headers = { 'List-Id': `<${list}.example.org>` };
    return Array.from({ length: 60 }, (_, at) =>
      series(`part${at % 20}`, { count: 4, version: 1 + Math.floor(at / 20), headers }),
    ).flat();
  }
  const mails = [];
  for await (const { raw } of (await Inputs.find([MBOX])) as any)
    if (mails.push(withoutDeliveryTime(raw)) === MAILS) break;
  return mails;
}

test(
  'processes and servers that are killed at random leave the archive that a quiet import gives',
  async () => {
    const mails = await loadMails();
    const importing = scene.run(['import', '--list', list, scene.file('all.mbox', mbox(mails))]);
    const [dovecot, redis, postgres] = [await scene.dovecot(), await scene.redis(), await scene.postgres()];
    const shared = { DATABASE_URL: postgres.url, REDIS_URL: redis.url };
    const settings = {
      ...following(dovecot.url()),
      ...shared,
      PATCHTRAIL_LIST: list,
      IMAP_POLL_SECONDS: '0.3',
    };
    const start = (role) => scene.daemon(settings, ['run', '--role', role]);
    const daemons = await Promise.all(ROLES.map(start));

    const restart = (server) => async () => {
      await server.stop();
      await server.start();
    };
    const kill = (at) => async () => {
      await daemons[at].stop('SIGKILL');
      daemons[at] = await start(ROLES[at]);
    };
    const all = [restart(redis), restart(postgres), restart(postgres), ...ROLES.map((_, at) => kill(at))];
    const [failures] = fc.sample(fc.shuffledSubarray(all, { minLength: all.length }), {
      seed: 7,
      numRuns: 1,
    });
    const share = Math.ceil(mails.length / failures.length);
    for (const [at, fail] of failures.entries()) {
      dovecot.fill(mails.slice(at * share, (at + 1) * share), 'ada', at * share);
      await eventually(async () =>
        expect((await scene.status(shared)).mailboxes[0].uid).toBeGreaterThan(at * share),
      );
      await fail();
    }
    await eventually(
      async () =>
        expect(await scene.status(shared)).toMatchObject({ backlog: 0, mailboxes: [{ uid: mails.length }] }),
      PATIENCE_MS,
    );

    const records = async (env) =>
      (await scene.run(['export', '--format', 'jsonl'], env)).stdout.trim().split('\n');
    await importing;
    const [quiet, shaken] = await Promise.all([records({}), records(shared)]);
    expect(shaken).toHaveLength(quiet.length);
    for (const [at, record] of shaken.entries()) expect(JSON.parse(record)).toEqual(JSON.parse(quiet[at]));
    for (const api of daemons.filter((_, at) => ROLES[at] === 'api'))
      expect((await (await api.get('/api/v1/search')).json()).total).toBe(quiet.length);
    expect(await Promise.all(daemons.map((daemon) => daemon.stop()))).toEqual(ROLES.map(() => 0));
  },
  2 * PATIENCE_MS,
);
