import { eventually } from './processes.ts';
import { following } from './scene.ts';

/** Waits until the mailbox is read to its end and nothing waits to be indexed. */
export function settled(scene, mails, patienceMs?) {
  return eventually(
    async () => expect(await scene.status()).toMatchObject({ backlog: 0, mailboxes: [{ uid: mails }] }),
    patienceMs,
  );
}

/** Follows a full mailbox while everything around the daemon fails in turn. Returns the last daemon. */
export async function followThroughFailures(scene, { dovecot, redis, list, mails, patienceMs }: any) {
  const settings = { ...following(dovecot.url()), PATCHTRAIL_LIST: list, REDIS_URL: redis?.url };
  let daemon = await scene.daemon(settings);
  const kill = async () => {
    await daemon.stop('SIGKILL');
    daemon = await scene.daemon(settings);
  };
  const wipeRedis = async () => {
    await redis?.stop();
    await redis?.start();
  };
  const restartDovecot = async () => {
    await dovecot.stop();
    await dovecot.start();
  };
  const changeUidValidity = async () => {
    dovecot.setUidValidity(7);
    await eventually(() => expect(daemon.stderr()).toContain('UIDVALIDITY changed'), patienceMs);
  };

  const failures = [kill, restartDovecot, wipeRedis, kill, changeUidValidity, kill];
  for (const [at, fail] of failures.entries()) {
    const share = (at / failures.length) * mails * 0.6;
    await eventually(async () => expect((await scene.status()).messages).toBeGreaterThan(share), patienceMs);
    await fail();
  }
  await settled(scene, mails, patienceMs);
  return daemon;
}
