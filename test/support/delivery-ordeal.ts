import { mkdtempSync, rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { startDaemon } from './cli.ts';
import { mail } from './mail.ts';
import { startPostfix } from './postfix.ts';
import { query, startPostgres } from './postgres.ts';
import { eventually, freePort } from './processes.ts';

/** One delivery in four is killed: before it has read the mail, or after its commit and before it can say so. */
const KILL_SOME = `const kill = () => process.kill(process.pid, 'SIGKILL');
if (process.pid % 8 === 0) kill();
if (process.pid % 8 === 3) process.on('exit', kill);`;

/** Sends mail through Postfix while the daemon and the pipe's commands are killed and PostgreSQL crashes. */
export async function deliverThroughFaults({ count, piped, kills, patienceMs }: any) {
  const [postgres, lmtpPort] = await Promise.all([startPostgres({ durable: true }), freePort()]);
  const folder = mkdtempSync('/tmp/delivery-');
  const env = { DATABASE_URL: postgres.url, PATCHTRAIL_DATA: folder, PATCHTRAIL_LIST: 'dev' };
  const start = () => startDaemon({ ...env, PATCHTRAIL_LMTP_PORT: `${lmtpPort}` });
  let daemon, postfix;
  try {
    daemon = await start();
    postfix = await startPostfix({ lmtpPort, env, preload: KILL_SOME });
    const ids = Array.from({ length: count }, (_, at) => `mail-${at}@example.org`);
    const send = (at) =>
      postfix.send(
        mail({ id: ids[at], subject: `Mail ${at}`, headers: { 'List-Id': '<dev.example.org>' } }),
        `archive@${at % Math.floor(count / piped) === 0 ? 'pipe' : 'lmtp'}.example.org`,
      );
    const sent = () => postfix.deliveries('sent').length;
    const until = (isDone) =>
      eventually(() => {
        if (!isDone()) throw new Error(`Postfix has not got that far:\n${postfix.log().slice(-3000)}`);
      }, patienceMs);
    const rounds = kills + 2;
    const sendRound = (round) =>
      Promise.all(ids.flatMap((_, at) => (Math.floor((at * rounds) / count) === round ? send(at) : [])));

    for (let round = 0; round < kills; round++) {
      const taken = () => daemon.logs().some(({ msg }) => msg === 'took a mail over LMTP');
      const sending = sendRound(round);
      for (let tries = 0; tries < 10_000 && !taken(); tries++) await sleep(5);
      await daemon.stop('SIGKILL');
      await sending;
      daemon = await start();
    }
    await sendRound(kills);
    await postgres.stop();
    await sendRound(kills + 1);
    const refusals = [/said: 451 /, /relay=patchtrail.*temporary failure/];
    await until(() =>
      refusals.every((refusal) => postfix.deliveries('deferred').some((line) => refusal.test(line))),
    );
    await postgres.start();
    await until(() => sent() + postfix.deliveries('bounced').length >= count);

    const countOf = async (from) =>
      Number((await query(postgres.url, `select count(*) from ${from}`))[0].count);
    await eventually(async () => {
      if ((await countOf('pending')) > 0) throw new Error('mail waits to be indexed');
    });
    const found = await daemon.find();
    return {
      acknowledged: sent(),
      deferred: postfix.deliveries('deferred').length,
      killedPipes: postfix.deliveries('deferred').filter((line) => line.includes('signal 9')).length,
      bounced: postfix.deliveries('bounced').length,
      lost: ids.filter((id) => !found.includes(id)).length,
      mails: found.length,
      copies: await countOf('raw_mails'),
      events: await countOf("events where type = 'message.received'"),
    };
  } finally {
    await Promise.all([postfix?.close(), daemon?.stop()]);
    await postgres.close();
    rmSync(folder, { recursive: true, force: true });
  }
}
