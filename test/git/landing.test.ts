import { readCommit } from '../../src/archive/landing/commit-record.ts';
import { triage } from '../../src/archive/tracking/triage.ts';
import { loadEdits } from '../../src/store/landing/matches.ts';
import { requireMail } from '../../src/archive/read/mail.ts';
import { BEFORE, port, source, useProject, withLines } from '../support/landing.ts';
import { mail, patchBody } from '../support/mail.ts';

const project = useProject();
const GRACE = 'Grace Hopper <grace@example.org>';
const TITLE = 'port: count the resets';
const counting = (lines, text = source()) => withLines('resets', lines, text);
const landed = async (id = 'p') =>
  (await project.record(id)).landed.map(({ commit, evidence }) => [commit, evidence]);

describe('the evidence', () => {
  test.each(['mail', 'commit'])('the same patch id, with the %s first', async (first) => {
    const patch = project.patch('p', TITLE, port(counting(1)));
    const commit = project.repo.commit('Other words', port(counting(1)));
    if (first === 'commit') await project.sync();
    await project.add([patch]);
    if (first === 'mail') await project.sync();
    expect(await landed()).toEqual([[commit, 'patch-id']]);
    expect(await project.find(`is:landed state:accepted commit:${commit.slice(0, 8)}`)).toEqual([
      'p@example.org',
    ]);
  });

  test('the same lines, under other folders and with other white space and context', async () => {
    const diff = project
      .diffOf(port(counting(8)))
      .replaceAll('/src/', '/tree/src/')
      .replaceAll('\t', '  ');
    await project.add([mail({ id: 'p@example.org', subject: `[PATCH] ${TITLE}`, body: patchBody(diff) })]);
    const moved = source().replace('reset_2(p)', 'restart(p)');
    project.repo.commit('Restart', port(moved), BEFORE);
    const commit = project.repo.commit('Other words', port(counting(8, moved)), { author: GRACE });
    await project.sync();
    expect(await landed()).toEqual([[commit, 'same-lines']]);
  });

  test('one line under a long title, in a file that was rewritten meanwhile', async () => {
    const title = 'port: count the resets of the second link';
    await project.add([project.patch('p', title, port(counting(1)))]);
    project.repo.commit('Rewrite', port('first();\n'), BEFORE);
    const commit = project.repo.commit(title, port('first();\n\tp->resets[0]++;\n'));
    await project.sync();
    expect(await landed()).toEqual([[commit, 'same-lines']]);
  });

  test('similar lines, with what the maintainer changed', async () => {
    await project.add([project.patch('p', TITLE, port(counting(8)))]);
    const commit = project.repo.commit(TITLE, port(counting(8).replace('[7]++', '[7] += 2')));
    await project.sync();
    expect(await landed()).toEqual([[commit, 'similar']]);
    const { id } = await requireMail(project.store.read, 'p@example.org');
    expect((await loadEdits(project.store.read, id)).find(({ hash }) => hash === commit).edits).toMatch(
      /^-\+.*\[7\]\+\+;\n\+\+.*\[7\] \+= 2;$/m,
    );
  });

  test.each(['Link: https://lists.example.org/r/p%40example.org/', 'Message-Id: <p@example.org>'])(
    '%s, for a patch that was rewritten',
    async (trailer) => {
      await project.add([project.patch('p', TITLE, port(counting(8)))]);
      const commit = project.repo.commit(
        `${TITLE}\n\n${trailer}`,
        port(source().replace('log_2', 'count_and_log')),
      );
      await project.sync();
      expect(await landed()).toEqual([[commit, 'link']]);
    },
  );
});

describe('no landing for', () => {
  const oneLine = (name, at, text = source(name)) =>
    text.replace(`\t\tlog_${at}(p);\n`, '$&\t\tunlock(p);\n');
  test.each([
    [
      'a Link to the patch that a commit only refers to',
      'Fix it\n\nLink: https://example.org/p@example.org',
      port(oneLine('port', 4).replace('unlock', 'lock')),
    ],
    ['the same edit and title in another file', 'Fix a bug', { 'lib/link.c': oneLine('link', 2) }],
    ['the same edit in a namesake of the file', 'Fix a bug', { 'lib/port.c': oneLine('port', 2) }],
    ['the same line at another place', 'Release on timeout', port(oneLine('port', 4))],
    ['the same title on another change', 'Fix a bug', port(source().replace('rc = 1', 'rc = -1'))],
  ])('%s', async (_, message, files) => {
    project.repo.commit('Copy', { 'lib/port.c': source() }, BEFORE);
    await project.add([project.patch('p', 'Fix a bug', port(oneLine('port', 2)))]);
    project.repo.commit(message, files);
    await project.sync();
    expect(await project.find('is:patch NOT is:landed NOT state:superseded')).toEqual(['p@example.org']);
  });

  test('the same line, author and title in another function', async () => {
    const texts = ['one', 'two'].map((name) =>
      [1, 2, 3, 4, 5, 6, 7, 8].map((at) => `${name}_${at}();\n`).join(''),
    );
    const after = (name) => port(texts.join('').replace(`${name}_4();\n`, '$&unlock(p);\n'));
    project.repo.commit('Steps', port(texts.join('')), BEFORE);
    await project.add([project.patch('p', 'Fix a bug', after('one'))]);
    project.repo.commit('Fix a bug', after('two'));
    await project.sync();
    expect(await landed()).toEqual([]);
  });

  test('the revert of a change of white space', async () => {
    const spaced = port(source().replaceAll('\t\tlog', '    log'));
    await project.add([project.patch('p', TITLE, spaced)]);
    const commit = project.repo.commit(TITLE, spaced);
    project.repo.commit(`Revert "${TITLE}"\n\nThis reverts commit ${commit}.`, port(source()));
    await project.sync();
    expect(await landed()).toEqual([[commit, 'patch-id']]);
  });

  test('a change that was made and undone long before the mail', async () => {
    project.repo.commit('Count', port(counting(8)), { ...BEFORE, author: GRACE });
    project.repo.commit('Stop counting', port(source()), { ...BEFORE, author: GRACE });
    await project.add([project.patch('p', TITLE, port(counting(8)))]);
    await project.sync();
    expect(await landed()).toEqual([]);
  });

  test('a patch on a list that the repository is not linked to', async () => {
    await project.add([project.patch('p', TITLE, port(counting(8)))], 'other');
    project.repo.commit(TITLE, port(counting(8)));
    await project.sync();
    expect(await landed()).toEqual([]);
  });
});

test('a revert is recorded, and is not taken for the patch', async () => {
  await project.add([project.patch('p', TITLE, port(counting(8)))]);
  const commit = project.repo.commit(TITLE, port(counting(8)));
  const message = `Revert "${TITLE}"\n\nThis reverts commit ${commit.slice(0, 12)}.\n\nLink: https://example.org/p@example.org`;
  const revert = project.repo.commit(message, port(source()));
  await project.sync();
  expect((await project.record('p')).landed).toMatchObject([{ commit, revertedBy: revert }]);
  expect(await project.find('is:reverted')).toEqual(['p@example.org']);
});

test.each([[[1, 2, 3]], [[3, 2, 1]], [[2, 3, 1]]])(
  'the closest revision is the one that landed, in the order %j',
  async (order) => {
    const texts = [source().replace('log_2', 'count'), counting(10), counting(9)];
    const mails = texts.map((text, at) =>
      project.patch(`v${at + 1}`, '', port(text), {
        subject: `[PATCH v${at + 1}] ${TITLE}`,
        date: `${at + 1} Mar 2020 10:00 +0000`,
      }),
    );
    const commit = project.repo.commit(TITLE, port(counting(10)));
    await project.sync();
    for (const version of order) await project.add([mails[version - 1]]);
    const instead = (isLater) => ({
      state: 'superseded',
      landed: [],
      landedRevision: { messageId: 'v2@example.org', commit, isLater },
    });
    expect(await project.records()).toMatchObject([
      instead(true),
      { state: 'accepted', landed: [{ commit }], landedRevision: null },
      instead(false),
    ]);
    const { patch, revisions } = await readCommit(project.store.read, commit.slice(0, 7));
    expect([patch, ...revisions].map(({ messageId }) => messageId[1]).join('')).toBe('2123');
  },
);

test('a cover is accepted with its last patch', async () => {
  const changes = [port(counting(8)), { 'lib/link.c': counting(8, source('link')) }];
  const part = (at) => ({ subject: `[PATCH ${at}/2] Part ${at}`, parents: ['cover@example.org'] });
  const cover = mail({ id: 'cover@example.org', subject: '[PATCH 0/2] Count' });
  await project.add([cover, ...changes.map((files, at) => project.patch(`p${at}`, '', files, part(at + 1)))]);
  const states = [];
  for (const files of changes) {
    project.repo.commit('Count', files);
    await project.sync();
    states.push((await project.record('cover')).state);
  }
  expect(states).toEqual(['new', 'accepted']);
});

test("a person's state outranks the landing", async () => {
  await project.add([project.patch('p', TITLE, port(counting(8)))]);
  await triage(project.store, [{ messageId: 'p@example.org', wholeSeries: false }], {
    state: 'rejected',
    note: null,
    by: 'max',
  });
  project.repo.commit(TITLE, port(counting(8)));
  await project.sync();
  expect(await project.find('is:landed state:rejected')).toEqual(['p@example.org']);
});

test('a landing adds one event, and none in a first sync', async () => {
  const later = { 'lib/link.c': counting(8, source('link')) };
  await project.add([
    project.patch('old', TITLE, port(counting(8))),
    project.patch('new', 'link: tally', later),
  ]);
  project.repo.commit(TITLE, port(counting(8)));
  await project.sync();
  expect(await project.events()).toEqual([]);
  const commit = project.repo.commit('link: tally', later);
  await project.sync();
  await project.sync();
  expect(await project.events()).toMatchObject([
    {
      type: 'patch.landed',
      data: { messageId: 'new@example.org', commit, evidence: 'patch-id', state: 'accepted' },
    },
    { type: 'patch.state_changed', data: { previousState: 'new', by: null } },
  ]);
});
