// What the migration fills in, so that no reader needs to know format 1.
import { reindex } from '../../src/archive/admin/reindex.ts';
import { extract } from '../../src/archive/parse/extract.ts';
import { requireMail } from '../../src/archive/read/mail.ts';
import { readHistory, undo } from '../../src/archive/tracking/history.ts';
import { listHashes } from '../../src/store/landing/commits.ts';
import { openReleased } from '../support/released.ts';

let old;
afterEach(() => old.close());

const rowOf = (name) => requireMail(old.store.read, `${name}@example.org`);
const revised = "(select received from messages where message_id = 'port-v2-0@example.org')";
const landed = '(select committed from commits join matches on id = commit_id)';

test.each([
  ['before the revision', 'port-2', `${revised} - 1`, 'superseded'],
  ['after the revision', 'port-2', `${revised} + 1`, 'under-review'],
  ['before the landing', 'trace', `${landed} - 1`, 'accepted'],
  ['after the landing', 'trace', `${landed} + 1`, 'under-review'],
])('a decision %s overrides only what came before it', async (_, name, time, state) => {
  old = await openReleased(
    1,
    `update decisions set message_id = '${name}@example.org', state = 'under-review', created = ${time}`,
  );
  await reindex(old.store, extract);
  expect((await rowOf(name)).state).toBe(state);
});

test('a decision is an action, which can be undone', async () => {
  old = await openReleased(1);
  const [decision, check] = await readHistory(old.store.read, await rowOf('port-1'));
  expect([decision.kind, check.kind, decision.action === check.action]).toEqual(['state', 'check', false]);
  await undo(old.store, decision.action, 'max');
  expect((await rowOf('port-1')).state).toBe('superseded');
});

test("the patches of a series' fingerprint have all their fields", async () => {
  old = await openReleased(1);
  const series = await old.store.read.selectFrom('series').selectAll().orderBy('id').executeTakeFirst();
  expect(JSON.parse(series.fingerprint).patches).toMatchObject(
    [1, 2].map((at) => ({ messageId: `port-${at}@example.org`, files: [], sketch: [] })),
  );
});

test.each([
  [1, true],
  [2, false],
])('the commits of format %d are known to lack their paths: %s', async (format, isLacking) => {
  old = await openReleased(format);
  const outdated = await listHashes(old.store.read, 1, 'outdated');
  expect(outdated.length).toBeGreaterThan(0);
  expect(await listHashes(old.store.read, 1, 'pathless')).toHaveLength(isLacking ? outdated.length : 0);
});
