import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { followThroughFailures, settled } from '../support/ordeal.ts';
import { following, useScene } from '../support/scene.ts';

const MBOX = resolve(process.env.PATCHTRAIL_SHARED ?? '../shared', 'corpus/lists/linux-rdma-2019.mbox.gz');
const PATIENCE_MS = 300_000;
const list = 'linux-rdma';
const obstacle = !existsSync(MBOX)
  ? `no ${MBOX}; set PATCHTRAIL_SHARED`
  : !process.env.PATCHTRAIL_SLOW_TESTS && 'it takes minutes; set PATCHTRAIL_SLOW_TESTS=1';
if (obstacle) process.stderr.write(`Skipping real mail over IMAP: ${obstacle}.\n`);

(obstacle ? describe.skip : describe)('a year of linux-rdma in Dovecot', () => {
  const scene = useScene();
  let mails;
  let ids;

  // Read without the project's own code, which is what is being judged.
  beforeAll(() => {
    const texts = gunzipSync(readFileSync(MBOX))
      .toString('latin1')
      .split(/^From .*\n/m)
      .slice(1);
    mails = texts.map((text) => Buffer.from(text.replace(/^>(>*From )/gm, '$1'), 'latin1'));
    const distinct = new Set(texts.map((text) => /^Message-ID:\s*<([^>]+)>/im.exec(text)[1]));
    ids = [...distinct].sort((a, b) => (a < b ? -1 : 1));
  });

  test.each([
    ['with', 'undisturbed'],
    ['with', 'through failures'],
    ['without', 'undisturbed'],
    ['without', 'through failures'],
  ])(
    'is found whole %s Redis, %s',
    async (mode, course) => {
      const dovecot = await scene.dovecot();
      const redis = mode === 'with' ? await scene.redis() : undefined;
      dovecot.fill(mails);
      const daemon =
        course === 'undisturbed'
          ? await scene.daemon({ ...following(dovecot.url()), PATCHTRAIL_LIST: list, REDIS_URL: redis?.url })
          : await followThroughFailures(scene, {
              dovecot,
              redis,
              list,
              mails: mails.length,
              patienceMs: PATIENCE_MS,
            });
      await settled(scene, mails.length, PATIENCE_MS);

      expect(ids).toHaveLength(9162);
      expect(await daemon.find()).toEqual(ids);
      expect((await scene.status()).setAside.count).toBe(0);
    },
    2 * PATIENCE_MS,
  );
});
