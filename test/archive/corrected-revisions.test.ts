import { saveSeries } from '../../src/archive/settle/link-revisions.ts';
import { inTransaction } from '../../src/archive/transaction.ts';
import { Aliases } from '../../src/assemble/aliases.ts';
import { assemble } from '../../src/assemble/assemble.ts';
import { loadMails } from '../../src/store/index/messages.ts';
import { loadLaterRevisions, loadPreviousRevisions, loadSeries } from '../../src/store/index/series.ts';
import { shortId } from '../assemble/outcome.ts';
import { DAY, patch, series } from '../assemble/traffic.ts';
import { useArchive } from '../support/archive.ts';

const archive = useArchive();
const v1 = series('a', ['x', 'y']);
const v2 = series('b', ['x', 'y'], { tag: 'PATCH v2', at: DAY });
const other = patch('o', '[PATCH] Something else', { at: 2 * DAY });

/** Links the series with these keys again under the corrections, and gives all links and previous revisions. */
function relink(keys, corrections) {
  const rows = corrections.map(([from, kind, to], id) => ({
    id,
    message_id: `${from}@example.org`,
    kind,
    target: `${to}@example.org`,
  }));
  return inTransaction(archive.store, async (tx) => {
    const { db } = tx;
    await db.deleteFrom('corrections').execute();
    for (const row of rows)
      await db
        .insertInto('corrections')
        .values({ ...row, actor: 'max', created: 0, is_latest: 1 })
        .execute();
    const ids = (await db.selectFrom('messages').select('id').execute()).map(({ id }) => id);
    const mails = (await loadMails(db, 'id', ids)).map(({ facts }) => facts);
    const nameOf = (id) => shortId(mails.find((mail) => mail.id === id).messageId);
    const chosen = assemble(mails, new Aliases()).series.filter((each) =>
      keys.includes(nameOf(each.series.key.id)),
    );
    await saveSeries(
      db,
      tx.marks(),
      chosen,
      await loadSeries(
        db,
        chosen.map((each) => each.series.key.id),
      ),
      true,
    );
    await tx.settle();
    const describe = ({ later, earlier, evidence }) => `${nameOf(later)} ${evidence} ${nameOf(earlier)}`;
    return {
      links: (await loadLaterRevisions(db, ids)).map(describe).sort(),
      previous: [...(await loadPreviousRevisions(db, ids)).values()].map(describe).sort(),
    };
  });
}

beforeEach(() => archive.add([...v1, ...v2, other]));

test('"not-revises" removes a link, whichever series is linked again', async () => {
  for (const key of ['a0', 'b0'])
    expect((await relink([key], [['b2', 'not-revises', 'a1']])).links).toEqual([]);
  expect((await relink(['a0'], [])).links).toEqual(['b0 title a0']);
});

test('"revises" gives the previous revision, though that is dated later', async () => {
  for (const key of ['b0', 'o'])
    expect(await relink([key], [['b1', 'revises', 'o']])).toEqual({
      links: ['b0 correction o', 'b0 title a0'],
      previous: ['b0 correction o'],
    });
});

test('"revises" turns a link round', async () => {
  expect((await relink(['a0', 'b0'], [['a0', 'revises', 'b0']])).links).toEqual(['a0 correction b0']);
});

test('of two corrections of one pair, the later counts', async () => {
  const corrections = [
    ['b1', 'not-revises', 'a1'],
    ['b0', 'revises', 'a0'],
  ];
  expect((await relink(['b0'], corrections)).links).toEqual(['b0 correction a0']);
  expect((await relink(['b0'], corrections.toReversed())).links).toEqual([]);
});

test('a correction waits for its mail, and follows a series to its late cover', async () => {
  const corrections = [['o', 'revises', 'c1']];
  const [cover, ...patches] = series('c', ['u', 'v'], { title: 'Queue frames', at: 3 * DAY });
  expect((await relink(['o'], corrections)).links).toEqual(['b0 title a0']);
  await archive.add(patches);
  expect((await relink(['c1'], corrections)).previous).toContain('o correction c1');
  await archive.add([cover]);
  expect((await relink(['c0'], corrections)).links).toEqual(['b0 title a0', 'o correction c0']);
});
