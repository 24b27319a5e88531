import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createTransport } from 'nodemailer';
import { MAIN } from './cli.ts';
import { freePort, startServer } from './processes.ts';

const QUEUES = 'incoming active deferred bounce defer trace corrupt flush hold private public'.split(' ');

/** Postfix's master runs only as root. */
export const canRunPostfix = process.getuid() === 0;

/**
 * A real Postfix on loopback, with no DNS and no way to relay. Mail for `@lmtp.example.org` goes to the LMTP port, and
 * mail for `@pipe.example.org` to `patchtrail deliver`, which runs as nobody with `env`. `preload` runs first in it.
 */
export async function startPostfix({ lmtpPort, env, preload = '' }) {
  const folder = mkdtempSync('/tmp/postfix-');
  chmodSync(folder, 0o755);
  const owned = [`${folder}/data`, ...QUEUES.map((name) => `${folder}/queue/${name}`)];
  for (const path of [...owned, `${folder}/queue/pid`]) mkdirSync(path, { recursive: true });
  execFileSync('chown', ['postfix', ...owned]);
  const port = await freePort();
  const write = (name, text) => writeFileSync(`${folder}/${name}`, `${text.replace(/^ +/gm, '')}\n`);
  write('preload.cjs', preload);
  write(
    'env',
    Object.entries(env)
      .map((pair) => pair.join('='))
      .join('\n'),
  );
  write(
    'main.cf',
    `compatibility_level = 3.6
    queue_directory = ${folder}/queue
    data_directory = ${folder}/data
    maillog_file_prefixes = ${folder}
    maillog_file = ${folder}/log
    myhostname = mail.example.org
    inet_interfaces = 127.0.0.1
    inet_protocols = ipv4
    mydestination =
    mynetworks = 127.0.0.1
    alias_maps =
    alias_database =
    local_recipient_maps =
    local_header_rewrite_clients =
    smtpd_peername_lookup = no
    lmtp_dns_support_level = disabled
    default_transport = error
    relay_transport = error
    transport_maps = inline:{ lmtp.example.org=lmtp:inet:[127.0.0.1]:${lmtpPort}, pipe.example.org=patchtrail: }
    patchtrail_destination_recipient_limit = 1
    patchtrail_destination_concurrency_limit = 2
    initial_destination_concurrency = 2
    in_flow_delay = 0
    queue_run_delay = 1s
    minimal_backoff_time = 1s
    maximal_backoff_time = 2s`,
  );
  const command = `${process.execPath} --env-file=${folder}/env -r ${folder}/preload.cjs ${MAIN} deliver`;
  write(
    'master.cf',
    `127.0.0.1:${port} inet n - n - - smtpd
    cleanup unix n - n - 0 cleanup
    qmgr unix n - n 300 1 qmgr
    rewrite unix - - n - - trivial-rewrite
    bounce unix - - n - 0 bounce
    defer unix - - n - 0 bounce
    trace unix - - n - 0 bounce
    flush unix n - n - 0 flush
    error unix - - n - - error
    retry unix - - n - - error
    anvil unix - - n - 1 anvil
    scache unix - - n - 1 scache
    proxymap unix - - n - - proxymap
    postlog unix-dgram n - n - 1 postlogd
    lmtp unix - - n - - lmtp
    patchtrail unix - n n - - pipe flags=FRDO user=nobody argv=${command}`,
  );
  // It ends its whole process group as it stops, so it gets one of its own.
  const master = await startServer('/usr/lib/postfix/sbin/master', ['-c', folder, '-d'], port, {
    detached: true,
  });
  const client = createTransport({ host: '127.0.0.1', port, name: 'client.example.org', pool: true });
  const log = () => (existsSync(`${folder}/log`) ? readFileSync(`${folder}/log`, 'utf8') : '');
  return {
    log,
    /** The log's lines about deliveries that were `sent`, `deferred` or `bounced`. */
    deliveries: (status) =>
      log()
        .split('\n')
        .filter((line) => line.includes(` status=${status} `)),
    send: (raw, to, from = 'dev-bounces@example.org') => client.sendMail({ raw, envelope: { from, to } }),
    async close() {
      client.close();
      await master.stop();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
