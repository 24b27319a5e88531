import { reindex } from '../../src/archive/admin/reindex.ts';
import { extract } from '../../src/archive/parse/extract.ts';
import { updateLandings } from '../../src/archive/landing/update-landings.ts';
import { requireMail } from '../../src/archive/read/mail.ts';
import { inTransaction } from '../../src/archive/transaction.ts';
import { deleteWithOwned } from '../../src/store/delete.ts';
import { BEFORE, port, source, useProject, withLines } from '../support/landing.ts';
import { mail, patchBody } from '../support/mail.ts';

const project = useProject();
const TITLE = 'port: count the resets of each link';
const SENT = '2020-03-02T10:00:00Z';
const MALLORY = 'Mallory <mallory@example.org>';
const resets = (count, text?) => port(withLines('resets', count, text));
const link = (word, count) => ({ 'lib/link.c': withLines(word, count, source('link')) });

/** Runs with the repository linked before the mail and after it, and checks the outcome again after a reindex. */
function testBothOrders(name, prepare, expected) {
  test.each(['mail', 'repository'])(`${name}, with the %s first`, async (first) => {
    const mails = prepare();
    if (first === 'mail') await project.add(mails);
    await project.sync();
    if (first !== 'mail') for (const each of mails.toReversed()) await project.add([each]);
    expect(await project.outcomes()).toEqual(expected);
    await reindex(project.store, extract);
    expect(await project.outcomes()).toEqual(expected);
  });
}

describe('a reworked patch lands', () => {
  test.each([
    ['author-date', 'port: keep a tally', port(withLines('tally', 8)), { authored: SENT }],
    ['title', TITLE, port(withLines('tally', 8)), {}],
    ['contained', 'Gather statistics', { ...resets(8), ...link('errors', 40) }, {}],
  ])('by %s', async (evidence, title, files, options) => {
    await project.add([project.patch('p', TITLE, resets(8))]);
    project.repo.commit(title, files, options);
    await project.sync();
    expect(await project.outcomes()).toEqual({ p: `accepted ${evidence}` });
  });

  test('by same-place', async () => {
    const calling = (name) => port(source().replace('log_2', name));
    await project.add([project.patch('p', 'port: fix the log', calling('trace'))]);
    project.repo.commit('port: warn of resets', calling('warn'));
    await project.sync();
    expect(await project.outcomes()).toEqual({ p: 'accepted same-place' });
  });

  test('but not the next patch of its series, with the same date and file', async () => {
    await project.add([
      project.patch('p1', '', resets(8), { subject: `[PATCH 1/2] ${TITLE}` }),
      project.patch('p2', '', port(withLines('drops', 8)), {
        subject: '[PATCH 2/2] port: count the drops of each link',
      }),
    ]);
    project.repo.commit(TITLE, resets(8), { authored: SENT });
    await project.sync();
    expect(await project.outcomes()).toEqual({ p1: 'accepted patch-id', p2: 'new' });
  });

  test("but not a stranger's patch with its author line, title and date", async () => {
    const body = `From: Ada Lovelace <ada@example.org>\n\n${patchBody(project.diffOf(port(withLines('holes', 8))))}`;
    await project.add([mail({ id: 'p@example.org', subject: `[PATCH] ${TITLE}`, from: MALLORY, body })]);
    project.repo.commit(TITLE, resets(8), { authored: SENT });
    await project.sync();
    expect((await project.record('p')).landed).toEqual([]);
  });
});

testBothOrders(
  'every patch of a squash lands, and one that was left out does not',
  () => {
    const part = (at, title, files) =>
      project.patch(`p${at}`, '', files, { subject: `[PATCH ${at}/4] ${title}` });
    const mails = [part(1, 'port: count', resets(8)), part(2, 'link: count too', link('resets', 8))];
    mails.push(part(4, 'Note drops', port(withLines('drops', 8))));
    project.repo.commit('Count', { ...resets(8), ...link('resets', 8) });
    const mended = port(withLines('resets', 8).replace('[7]++', '[7] += 2'));
    mails.push(part(3, 'Mend', mended));
    project.repo.git(['reset', '--quiet', '--hard', 'HEAD~']);
    project.repo.commit('Gather statistics', { ...mended, ...link('resets', 8) });
    return mails;
  },
  { p1: 'accepted similar', p2: 'accepted similar', p3: 'accepted contained', p4: 'new' },
);

test('a patch that was split lands once its commits hold most of it', async () => {
  const pieces = [
    resets(4),
    link('errors', 4),
    { 'doc/counters': 'first counter\nsecond counter\nthird counter\nlast one\n' },
  ];
  await project.add([project.patch('p', TITLE, Object.assign({}, ...pieces))]);
  const outcomes = [];
  for (const [at, files] of pieces.entries()) {
    project.repo.commit(`Step ${at}`, files);
    await project.sync();
    outcomes.push((await project.outcomes()).p);
  }
  expect(outcomes).toEqual(['new', 'new', 'accepted split split split']);
});

testBothOrders(
  'reposts and copies are closed, and leave the commit to the patch that landed',
  () => {
    const edited = port(withLines('resets', 8).replace('[7]++', '[7] += 2'));
    const mails = [
      project.patch('p', TITLE, resets(8)),
      project.patch('repost', TITLE, edited, { date: '1 Jun 2020 10:00 +0000' }),
      project.patch('backdated', TITLE, edited, { from: MALLORY, date: '4 Mar 2020 10:00 +0000' }),
      project.patch('namesake', TITLE, edited, { from: 'Ada Lovelace <mallory@example.org>' }),
      project.patch('late', 'Other words', resets(8), {
        from: 'eve@example.org',
        date: '1 Jun 2021 10:00 +0000',
      }),
    ];
    project.repo.commit(TITLE, edited);
    return mails;
  },
  {
    p: 'accepted similar',
    repost: 'superseded',
    backdated: 'superseded',
    namesake: 'superseded',
    late: 'superseded',
  },
);

testBothOrders(
  'a patch that is sent again after a revert is open',
  () => {
    const again = project.patch('again', TITLE, resets(8), { date: '1 Jun 2020 10:00 +0000' });
    const mails = [project.patch('p', TITLE, resets(8)), again];
    project.repo.commit(TITLE, resets(8));
    project.repo.commit('Stop counting', port(source()), { date: '2020-04-01T00:00:00Z' });
    return mails;
  },
  { p: 'accepted patch-id', again: 'new' },
);

describe('a pull request', () => {
  const URL = 'https://git.example.org/ada/fabric.git';
  const pull = (id, ref, tip?) =>
    mail({
      id: `${id}@example.org`,
      subject: `[GIT PULL] ${id}`,
      body: `Please pull from:\n\n  ${URL} ${ref}\n\n${tip ? `for you to fetch changes up to ${tip}:\n` : ''}`,
    });
  function mergeBranch(ref, files) {
    project.repo.git(['checkout', '--quiet', '-b', ref]);
    const tip = project.repo.commit(`Work on ${ref}`, files);
    const merge = ['merge', '--quiet', '--no-ff', '-m', `Merge branch '${ref}' of ${URL.slice(0, -4)}`, ref];
    const author = { GIT_AUTHOR_NAME: 'Max', GIT_AUTHOR_EMAIL: 'max@example.org' };
    project.repo.gitSteps([['checkout', '--quiet', 'main'], merge], {
      ...author,
      GIT_COMMITTER_DATE: '2020-03-06T00:00:00Z',
    });
    return tip;
  }

  testBothOrders(
    'is followed by its last commit, or else by its branch',
    () => {
      const patch = project.patch('p', TITLE, resets(8));
      const tip = mergeBranch('fixes', resets(8));
      mergeBranch('next', link('errors', 8));
      const forwarded = project.repo.commit('Notes', { NOTES: 'Some notes.\n' });
      const pulls = [
        pull('merged', 'fixes', tip),
        pull('forwarded', 'notes', forwarded),
        pull('named', 'next'),
      ];
      return [patch, ...pulls, pull('pending', 'fixes', 'f'.repeat(40))];
    },
    {
      p: 'accepted patch-id',
      merged: 'accepted merge',
      forwarded: 'accepted fast-forward',
      named: 'accepted merge',
      pending: 'new',
    },
  );

  test('gets its merge from an archive of format 1, whose commits are read again with no events', async () => {
    const rewritten = project.patch('p', TITLE, port(withLines('tally', 8)));
    await project.add([rewritten, pull('merged', 'fixes', mergeBranch('fixes', link('errors', 8)))]);
    project.repo.commit(TITLE, resets(8));
    await project.sync();
    await inTransaction(project.store, async ({ db }) => {
      for (const table of ['matches', 'candidates', 'commit_files', 'known_files'] as const)
        await db.deleteFrom(table).execute();
      const merges = await db.selectFrom('commits').select('id').where('is_merge', '=', 1).execute();
      await deleteWithOwned(
        db,
        'commit',
        merges.map(({ id }) => id),
      );
      await db.updateTable('commits').set({ is_outdated: 1 }).execute();
      await db.updateTable('repositories').set({ tip: null }).execute();
      await db.updateTable('messages').set({ state: 'new' }).execute();
    });
    expect(await project.sync()).toEqual({ read: 0, skipped: 0, dropped: 0 });
    expect(await project.outcomes()).toEqual({ p: 'accepted title', merged: 'accepted merge' });
    expect(await project.events()).toEqual([]);
  });
});

describe('a correction', () => {
  /** Replaces what was said of a mail. A kind of null only withdraws it. */
  async function correct(name, kind, target = null) {
    const { id, message_id } = await requireMail(project.store.read, `${name}@example.org`);
    await inTransaction(project.store, async (tx) => {
      await tx.db
        .updateTable('corrections')
        .set({ is_latest: 0 })
        .where('message_id', '=', message_id)
        .execute();
      const row = { message_id, kind, target, note: null, actor: 'max', created: 0, is_latest: 1 } as const;
      if (kind) await tx.db.insertInto('corrections').values(row).execute();
      await updateLandings(tx, { messages: [id] });
    });
  }

  test('moves a landing, denies it, and can be withdrawn', async () => {
    const other = { from: 'Grace Hopper <grace@example.org>' };
    await project.add([
      project.patch('p', TITLE, resets(8)),
      project.patch('q', 'Tally', link('tally', 8), other),
    ]);
    const commit = project.repo.commit(TITLE, resets(8));
    await project.sync();
    await correct('q', 'landed', commit);
    expect(await project.outcomes()).toEqual({ p: 'superseded', q: 'accepted correction' });
    await correct('q', null);
    expect(await project.outcomes()).toEqual({ p: 'accepted patch-id', q: 'new' });
    for (const [target, state] of [
      [commit, 'new'],
      ['f'.repeat(40), 'accepted patch-id'],
      [null, 'new'],
    ]) {
      await correct('p', 'not-landed', target);
      expect((await project.outcomes()).p).toBe(state);
    }
  });

  test('waits for its commit, and outlasts a reindex', async () => {
    await project.add([project.patch('p', TITLE, resets(8))]);
    await project.sync();
    await correct('p', 'landed', project.repo.commit('Something else', link('errors', 8), BEFORE));
    expect(await project.outcomes()).toEqual({ p: 'new' });
    await project.sync();
    await reindex(project.store, extract);
    expect(await project.outcomes()).toEqual({ p: 'accepted correction' });
  });
});
