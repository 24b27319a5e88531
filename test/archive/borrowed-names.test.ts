import { buffer } from 'node:stream/consumers';
import { jest } from '@jest/globals';
import fc from 'fast-check';
import { sql } from 'kysely';
import { reindex } from '../../src/archive/admin/reindex.ts';
import { removeMail } from '../../src/archive/admin/remove.ts';
import { finishThreads } from '../../src/archive/index/catch-up.ts';
import { extract } from '../../src/archive/parse/extract.ts';
import { removeRepository } from '../../src/archive/repositories/repositories.ts';
import { readPatchworkMboxPortion } from '../../src/patchwork/model/mbox.ts';
import { requireMail } from '../../src/archive/read/mail.ts';
import { loadSeriesMails, seriesMbox } from '../../src/archive/read/series-mbox.ts';
import { readSeries } from '../../src/archive/read/series-record.ts';
import { confirmReview } from '../../src/archive/tracking/confirmations.ts';
import { readHistory, undo } from '../../src/archive/tracking/history.ts';
import { Conflict } from '../../src/archive/tracking/refusals.ts';
import { addTies } from '../../src/store/migrations/format-3/reviews.ts';
import { ADA, BOB, CAROL, DAY, HOUR, patch, reply } from '../assemble/traffic.ts';
import { openArchive } from '../support/archive.ts';
import { port, useProject, withLines } from '../support/landing.ts';
import { patchBody } from '../support/mail.ts';

const project = useProject();
const REVIEWED = `Reviewed-by: ${BOB}`;
const STRANGER = 'Bob Kahn <eve@example.org>';
const AT_HOME = 'Bob Kahn <bob@home.example.org>';

const rowOf = (id) => requireMail(project.store.read, `${id}@example.org`);
const seriesOf = async (id) => readSeries(project.store.read, await rowOf(id));
const turnOf = async (id) => (await seriesOf(id)).waiting;
const confirmationsOf = async (id) => (await project.record(id)).reviews.map((each) => each.confirmation);
const confirm = (id, fields = {}) =>
  confirmReview(project.store, `${id}@example.org`, { verdict: 'confirmed', by: 'mia', ...fields });
const added = async () => (await project.events()).filter(({ type }) => type === 'review.added');

async function am(id, options?) {
  const db = project.store.read;
  return String(await buffer(seriesMbox(db, await loadSeriesMails(db, await rowOf(id)), options)));
}

async function patchworkMbox(id) {
  const ids = [(await rowOf(id)).id];
  return String((await readPatchworkMboxPortion(project.store, { list: 'dev', ids })).bytes);
}

const received = (day) => ({
  Received: `by mx.example.org; ${new Date(Date.UTC(2020, 2, 2 + day, 12)).toUTCString()}`,
});
/** The patch `pDAY`, and a review of it in Bob's name that is dated on that day. */
const reviewedOn = (day, from = AT_HOME, headers: object = received(day)) => [
  patch(`p${day}`, `[PATCH] Number ${day}`, { path: 'lib/link.c' }),
  reply(`r${day}`, `p${day}`, REVIEWED, { from, at: day * DAY + HOUR, headers }),
];

describe('a review that has only the name of its sender', () => {
  test.each([
    [STRANGER, REVIEWED],
    ['"kahn, bob" <eve@example.org>', REVIEWED],
    [STRANGER, 'Reviewed-by: Bob Kahn'],
    ['Bob Kahn <bob@xxxxxxx>', 'Reviewed-by: Bob Kahn'],
    ['Bob Kahn <bob@example.org.INVALID>', REVIEWED],
  ])('counts nowhere when %s writes %s', async (from, trailer) => {
    await project.add([patch('p', '[PATCH] One')]);
    const [mbox, turn] = [await am('p'), await turnOf('p')];
    await project.add([reply('r', 'p', trailer, { from })], 'dev', true);

    expect([await am('p'), await am('p', { allTags: true })]).toEqual([mbox, mbox]);
    expect(await patchworkMbox('p')).toMatch(/Signed-off-by(?![^]*Reviewed-by)/);
    expect(await seriesOf('p')).toMatchObject({
      waiting: turn,
      tally: { reviewed: 0 },
      warnings: [{ code: 'review-by-name' }],
    });
    expect(await project.find('reviewed-by:bob')).toEqual([]);
    expect(await confirmationsOf('p')).toEqual(['unconfirmed']);
    expect(await added()).toEqual([]);
  });

  test.each([REVIEWED, `Nacked-by: ${BOB}`])('neither settles nor adds a remark with %s', async (trailer) => {
    await project.add([patch('p', '[PATCH] One'), reply('why', 'p', 'This leaks.', { from: CAROL })]);
    const turn = await turnOf('p');
    await project.add([2, 3].map((at) => reply(`r${at}`, 'p', trailer, { from: STRANGER, at: at * HOUR })));
    expect(await turnOf('p')).toEqual(turn);
  });

  test("does not crowd out the reviewer's own from a second address", async () => {
    const acks = (at) => Array.from({ length: 20 }, (_, n) => `Acked-by: Bob Kahn <b${at}.${n}@example.org>`);
    const flood = [0, 1, 2, 3, 4, 5].map((at) =>
      reply(`e${at}`, 'p1', [REVIEWED, ...acks(at)].join('\n'), { from: STRANGER }),
    );
    await project.add([...flood, ...[1, 15, 40].flatMap((day) => reviewedOn(day))]);
    expect((await am('p1')).match(/^\w+ed-by.*/gm)).toEqual([REVIEWED]);
  });
});

describe('long use', () => {
  test('ties a pair, also for its earlier reviews, until a mail that showed it is removed', async () => {
    await project.add([0, 15].flatMap((day) => reviewedOn(day)));
    expect(await confirmationsOf('p0')).toEqual(['unconfirmed']);
    await project.add([...reviewedOn(31), ...reviewedOn(32, STRANGER)]);
    expect([await confirmationsOf('p0'), await confirmationsOf('p32')]).toEqual([
      ['long-use'],
      ['unconfirmed'],
    ]);
    expect([await am('p0'), (await turnOf('p0')).on]).toEqual([
      expect.stringContaining(REVIEWED),
      'maintainer',
    ]);
    await removeMail(project.store, ['p31@example.org']);
    expect([await confirmationsOf('p0'), (await turnOf('p0')).on]).toEqual([['unconfirmed'], 'review']);
  });

  test.each([
    ['a Date', () => ({}), false],
    ['a Date, under the Received header of today', () => received(500), false],
    ['the Date and Received header of live mail', received, true],
  ])('is not shown by %s, nor after a reindex', async (_, headers, isLive) => {
    const mails = [0, 100, 200, 300].flatMap((day) => reviewedOn(day, STRANGER, headers(day)));
    await project.add(mails, 'dev', isLive);
    expect(await confirmationsOf('p300')).toEqual(['unconfirmed']);
    await reindex(project.store, extract);
    expect(await confirmationsOf('p300')).toEqual(['unconfirmed']);
  });

  test("of live mail goes by the archive's clock", async () => {
    const start = Date.now();
    for (const day of [0, 15, 31]) {
      const clock = jest.spyOn(Date, 'now').mockReturnValue(start + day * 86_400_000);
      await project.add(reviewedOn(day, AT_HOME, {}), 'dev', true).finally(() => clock.mockRestore());
    }
    expect(await confirmationsOf('p0')).toEqual(['long-use']);
    expect(await added()).toHaveLength(3);
  });
});

describe('a landed commit', () => {
  const files = port(withLines('count', 8));
  const land = (trailers = REVIEWED) => project.repo.commit(`Count the resets\n\n${trailers}`, files);
  const posted = (fields?) => project.patch('p', 'Count the resets', files, fields);
  const review = (fields?) => reply('r', 'p', REVIEWED, { from: AT_HOME, at: DAY, ...fields });

  test.each([true, false])('ties the pair while it is linked (mail first: %s)', async (isMailFirst) => {
    const mails = [posted(), review(), ...reviewedOn(9)];
    if (isMailFirst) await project.add(mails);
    land();
    await project.sync();
    await project.add(mails);
    expect([await confirmationsOf('p9'), (await turnOf('p9')).on]).toEqual([['commit'], 'maintainer']);
    await reindex(project.store, extract);
    expect(await confirmationsOf('p9')).toEqual(['commit']);
    await removeRepository(project.store, 1);
    expect([await confirmationsOf('p9'), (await turnOf('p9')).on]).toEqual([['unconfirmed'], 'review']);
  });

  const carrying = () => patchBody(project.diffOf(files)).replace('---\n', `${REVIEWED}\n---\n`);
  test.each([
    ['lacks the trailer', () => [posted(), review()], `Acked-by: ${BOB}`],
    ['the reviewer signed off', () => [posted(), review()], `${REVIEWED}\nSigned-off-by: ${BOB}`],
    ['came before the reply', () => [posted(), review({ headers: received(9) })], REVIEWED],
    ['has the trailer from the patch', () => [posted({ body: carrying() }), review()], REVIEWED],
    ['has it from the reviewer', () => [posted(), review(), reply('b', 'p', REVIEWED)], REVIEWED],
    ['has it from a report', () => [posted(), review(), reply('b', 'p', REVIEWED, { from: ADA })], REVIEWED],
  ])('that %s ties nothing', async (_, mails, trailers) => {
    await project.add([...mails(), ...reviewedOn(9)]);
    land(trailers);
    await project.sync();
    expect([(await project.record('p')).state, await confirmationsOf('p9')]).toEqual([
      'accepted',
      ['unconfirmed'],
    ]);
  });

  test('and long use tie their pairs in an archive from before there were ties', async () => {
    const other = 'Bob Kahn <bob@work.example.org>';
    await project.add([posted(), review(), ...[10, 25, 41].flatMap((day) => reviewedOn(day, other))]);
    await project.add(
      [100, 200, 300].flatMap((day) => reviewedOn(day, STRANGER)),
      'dev',
      true,
    );
    land();
    await project.sync();
    const files = () => project.store.read.selectFrom('commit_files').selectAll().orderBy('path').execute();
    const expected = [await project.records(), await files(), await project.events()];
    await project.store.write(async (db) => {
      for (const statement of [
        ...['ties', 'confirmations'].map((table) => `drop table ${table}`),
        ...['claim', 'source'].map((name) => `drop index reviews_by_${name}`),
        ...['claimant', 'claimed', 'arrived'].map((name) => `alter table reviews drop column ${name}`),
        'alter table raw_mails drop column is_live',
        `update commits set fingerprint = replace(fingerprint, '"reviews":', '"unread":')`,
      ])
        await sql.raw(statement).execute(db);
      const rename = (from, to) =>
        Promise.all(
          ['pending', 'set_aside'].map((table) =>
            sql.raw(`alter table ${table} rename column ${from} to ${to}`).execute(db),
          ),
        );
      await rename('is_news', 'notify');
      await addTies(db, project.store);
      await rename('notify', 'is_news');
    });
    expect(await am('p300')).not.toContain(REVIEWED);
    await finishThreads(project.store);
    await project.sync();
    expect([await project.records(), await files(), await project.events()]).toEqual(expected);
    expect((await Promise.all(['p', 'p10', 'p300'].map(confirmationsOf))).flat()).toEqual([
      'commit',
      'long-use',
      'unconfirmed',
    ]);
  });

  test('ties nothing for live mail that is dated before it', async () => {
    await project.add([posted()]);
    land();
    await project.sync();
    await project.add([review({ headers: received(1) })], 'dev', true);
    expect(await confirmationsOf('p')).toEqual(['unconfirmed']);
  });
});

describe("a maintainer's word", () => {
  test('ties the pair, is told once, outlasts a reindex, and can be undone or withdrawn', async () => {
    await project.add([...reviewedOn(0), ...reviewedOn(1), ...reviewedOn(2, STRANGER)]);
    const { action } = await confirm('r0');
    await reindex(project.store, extract);
    expect([await confirmationsOf('p1'), await confirmationsOf('p2')]).toEqual([
      ['maintainer'],
      ['unconfirmed'],
    ]);
    expect([await am('p1'), (await turnOf('p1')).on]).toEqual([
      expect.stringContaining(REVIEWED),
      'maintainer',
    ]);
    expect(await added()).toHaveLength(2);
    expect(await readHistory(project.store.read, await rowOf('p0'))).toMatchObject([
      {
        kind: 'confirmation',
        by: 'mia',
        text: 'confirmed that bob@home.example.org reviews as bob@example.org',
      },
    ]);
    await undo(project.store, action, 'mia');
    expect([await confirmationsOf('p1'), (await turnOf('p1')).on]).toEqual([['unconfirmed'], 'review']);
    await confirm('r0');
    await confirm('r1', { verdict: 'auto' });
    expect(await confirmationsOf('p0')).toEqual(['unconfirmed']);
  });

  test("from a stale page does not override a colleague's, and a double click is one action", async () => {
    await project.add([...reviewedOn(0), ...reviewedOn(1), reply('e', 'p0', REVIEWED, { from: STRANGER })]);
    const fromStalePage = (id, verdict, by) =>
      confirmReview(project.store, `${id}@example.org`, { verdict, by }, { lastAction: 0 });
    const { action } = await fromStalePage('r0', 'rejected', 'mia');
    expect((await fromStalePage('r0', 'rejected', 'mia')).action).toBe(action);
    await expect(fromStalePage('r1', 'confirmed', 'max')).rejects.toBeInstanceOf(Conflict);
    await fromStalePage('e', 'rejected', 'max');
    expect(await confirmationsOf('p0')).toEqual(['rejected', 'rejected']);
  });

  test('outranks long use', async () => {
    await project.add([0, 15, 31].flatMap((day) => reviewedOn(day, STRANGER)));
    await confirm('r15', { verdict: 'rejected' });
    expect(await confirmationsOf('p0')).toEqual(['rejected']);
    expect(await am('p0')).not.toContain(REVIEWED);
  });

  test.each(['r0', 'p0'])('is erased with %s', async (id) => {
    await project.add([...reviewedOn(0), ...reviewedOn(1)]);
    await confirm('r0');
    await removeMail(project.store, [`${id}@example.org`]);
    expect(await project.store.read.selectFrom('confirmations').selectAll().execute()).toEqual([]);
    expect(await confirmationsOf('p1')).toEqual(['unconfirmed']);
  });

  test('on a sender without an address holds for that reply alone', async () => {
    await project.add([0, 1].flatMap((day) => reviewedOn(day, 'Bob Kahn <bob@xxxxxxx>')));
    await confirm('r0');
    expect([await confirmationsOf('p0'), await confirmationsOf('p1')]).toEqual([
      ['maintainer'],
      ['unconfirmed'],
    ]);
  });

  test('is refused where it is unclear or not allowed', async () => {
    const two = reply('two', 'p0', `${REVIEWED}\nTested-by: Bob Kahn <qa@example.org>`, { from: STRANGER });
    await project.add([...reviewedOn(0), two]);
    await project.add(reviewedOn(1), 'other');
    await expect(confirm('p0')).rejects.toThrow('a reply with a review');
    await expect(confirm('two')).rejects.toThrow('bob@example.org and qa@example.org');
    await expect(confirm('r0', { by: { name: 'mia', lists: ['dev'] } })).rejects.toThrow('only on dev');
    await confirm('two', { reviewer: 'QA@example.org' });
    expect((await seriesOf('p0')).tally).toMatchObject({ reviewed: 0, tested: 1 });
  });
});

describe("the author's name", () => {
  const posted = [patch('p', '[PATCH] One'), reply('why', 'p', 'This leaks.', { from: CAROL })];

  test.each([
    [{ from: 'Ada Lovelace <eve@example.org>' }],
    [{ from: 'Ada Lovelace via Dev <eve@example.org>', headers: { 'Reply-To': ADA } }],
  ])('lets a stranger neither answer nor withdraw: %j', async (fields) => {
    await project.add(posted);
    const turn = await turnOf('p');
    for (const [at, body] of ['It does not.', 'Please ignore this patch.'].entries()) {
      await project.add([reply(`e${at}`, 'p', body, { at: (2 + at) * HOUR, ...fields })]);
      expect(await turnOf('p')).toEqual(turn);
    }
  });

  test("is the author's at an address that is tied to theirs", async () => {
    const from = 'Ada Lovelace <ada@home.example.org>';
    await project.add([
      ...posted,
      reply('a', 'p', 'It does not.', { from, at: 2 * HOUR }),
      patch('q', '[PATCH] Two', { from: CAROL }),
      reply('r', 'q', `Acked-by: ${ADA}`, { from }),
    ]);
    expect((await turnOf('p')).on).toBe('author');
    await confirm('r');
    expect((await turnOf('p')).reason).toBe('the author has the last word');
  });
});

test('any order of arrival and removal gives what one import of the rest gives', async () => {
  const mails = [0, 10, 20, 45, 50, 90].flatMap((day, at) => reviewedOn(day, at % 3 ? AT_HOME : STRANGER));
  const idOf = (raw) => /^Message-ID: <(.*)>/im.exec(String(raw))[1];
  const outcome = async (archive) =>
    Promise.all(
      (await archive.records())
        .filter(({ series }) => series)
        .sort((a, b) => a.messageId.localeCompare(b.messageId))
        .map(async ({ messageId, reviews }) => {
          const row = await requireMail(archive.store.read, messageId);
          return [reviews, (await readSeries(archive.store.read, row)).waiting];
        }),
    );
  const runs = fc.tuple(
    fc.shuffledSubarray(mails, { minLength: mails.length }),
    fc.subarray(mails, { maxLength: 2 }),
  );
  for (const [order, removed] of fc.sample(runs, { seed: 5, numRuns: 6 })) {
    const [stepwise, atOnce] = [await openArchive(), await openArchive()];
    for (const mail of order) await stepwise.add([mail]);
    await removeMail(stepwise.store, removed.map(idOf));
    await atOnce.add(mails.filter((mail) => !removed.includes(mail)));
    const expected = await outcome(atOnce);
    expect(await outcome(stepwise)).toEqual(expected);
    await reindex(stepwise.store, extract);
    expect(await outcome(stepwise)).toEqual(expected);
    await Promise.all([stepwise.close(), atOnce.close()]);
  }
});
