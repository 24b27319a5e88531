// The pool starts the file beside it, so it is taken from the build.
import { startExtractorPool } from '../../dist/workers/extractor-pool.js';
import { compress } from '../../src/archive/parse/compression.ts';
import { mail, patchBody } from '../support/mail.ts';

const LONG_BODY = patchBody(
  `--- /dev/null\n+++ b/a\n@@ -0,0 +1,1000000 @@\n${'+é a é b é c é d\n'.repeat(1_000_000)}`,
);

async function stored(id, body = patchBody()) {
  const raw = mail({ id: `${id}@example.org`, subject: '[PATCH] port: rename', body });
  return { id, size: raw.length, received: 0, compressed: await compress(raw) };
}

test.each([
  [{ seconds: 0.4, megabytes: 2000 }, 'the limit of 0.4 s of processor time'],
  [{ seconds: 60, megabytes: 180 }, 'the limit of 180 MB of memory'],
])('under %j, a costly mail fails alone and is logged', async (limits, limit) => {
  const logged = [];
  const pool = startExtractorPool(true, { limits, log: { warn: (fields) => logged.push(fields) } });
  const [before, costly, after, other] = await Promise.all([
    stored(1),
    stored(2, LONG_BODY),
    stored(3),
    stored(4),
  ]);
  const [batch, views] = await Promise.all([
    pool.extract([before, costly, after], 'fields'),
    pool.parseViews([other], { view: 'fingerprint' }),
  ]).finally(() => pool.close());

  const reason = `parsing the mail passed ${limit}`;
  expect(batch).toMatchObject([
    { id: 1, facts: {} },
    { id: 2, reason },
    { id: 3, facts: {} },
  ]);
  expect(views).toMatchObject([{ id: 4, view: { files: ['src/port.c'] } }]);
  expect(logged).toEqual([{ raw: 2, reason }]);
});
