import { reindex } from '../../src/archive/admin/reindex.ts';
import { extract } from '../../src/archive/parse/extract.ts';
import { topicOf } from '../../src/git/topic.ts';
import { port, source, useProject, withLines } from '../support/landing.ts';

const project = useProject();
const BY_BOB = { author: 'Bob Stone <bob@example.org>' };
const resetWith = (call, at = 2) => port(source().replace(`reset_${at}(p)`, call));
const RETRY = resetWith('retry_reset(p)');
const REWORK = port(source().replaceAll('reset_', 'retry_'));
const OTHER_REWORK = port(source().replaceAll('reset_', 'restart_'));
const newTest = (word, shared) => ({
  'tests/port04.c': Array.from(
    { length: 10 },
    (_, at) => `check_${at < shared ? 'port' : word}(${at});\n`,
  ).join(''),
});
const TITLE = 'port: count dropped packets';

/** Each case is the patch's state and files, and the title, files and fields of someone else's commit. */
const CASES = {
  'replaces its line in another way': ['new', RETRY, 'Count retries', resetWith('restart(p)')],
  'replaces all its lines with the same aim': ['superseded', REWORK, 'Count by port', OTHER_REWORK],
  'replaces all its lines with another aim': ['new', REWORK, 'Never block', OTHER_REWORK],
  'replaces another line': ['new', RETRY, 'Never block', resetWith('restart(p)', 4)],
  'replaced all its lines before it was sent': [
    'new',
    REWORK,
    'Count by port',
    OTHER_REWORK,
    { date: '2020-02-01T00:00:00Z' },
  ],
  'only conflicts with what it adds': [
    'new',
    port(withLines('drops', 8, RETRY['src/port.c'])),
    'Never block',
    resetWith('restart(p)'),
  ],
  'adds its lines among others': [
    'superseded',
    port(withLines('drops', 7)),
    'Keep statistics',
    port(withLines('errors', 20, withLines('drops', 7), 4)),
  ],
  'does its job at the same place': [
    'superseded',
    port(withLines('drops', 2)),
    'Count dropped packets too',
    port(withLines('lost', 3)),
  ],
  'does another job at the same place': [
    'new',
    port(withLines('drops', 2)),
    'port: count late frames',
    port(withLines('lost', 3)),
  ],
  'creates its file with most of its lines': [
    'superseded',
    newTest('drops', 6),
    'Test dropped frames',
    newTest('lost', 6),
  ],
  'gives its file name to another test': ['new', newTest('drops', 6), 'Test the link', newTest('link', 6)],
} as any;

test.each(Object.keys(CASES))("another person's commit that %s", async (name) => {
  const [state, files, title, committed, fields] = CASES[name];
  await project.add([project.patch('p', TITLE, files)]);
  project.repo.commit(title, committed, { ...BY_BOB, ...fields });
  await project.sync();
  expect(await project.outcomes()).toEqual({ p: state });
});

test('an overtaken patch names the commit but no revision, if the mail comes last and after a reindex', async () => {
  const mails = [
    project.patch('p', TITLE, REWORK),
    project.patch('other', 'Count by port', OTHER_REWORK, { from: BY_BOB.author }),
  ];
  const commit = project.repo.commit('Count by port', OTHER_REWORK, BY_BOB);
  await project.sync();
  await project.add(mails);
  const expected = {
    state: 'superseded',
    stateReason: { code: 'overtaken', source: commit },
    landed: [],
    landedRevision: null,
  };
  expect(await project.record('p')).toMatchObject(expected);
  await reindex(project.store, extract);
  expect(await project.record('p')).toMatchObject(expected);
});

test.each([
  ['replaced its lines', REWORK, 'Count by port', OTHER_REWORK],
  ['did its job', port(withLines('drops', 2)), 'Count dropped packets too', port(withLines('lost', 3))],
])('a patch is open again while the commit that %s is reverted', async (_, files, title, theirs) => {
  await project.add([project.patch('p', TITLE, files)]);
  const afterSync = async () => (await project.sync(), (await project.record('p')).state);
  const revert = (day) =>
    project.repo.git(['revert', '--no-edit', 'HEAD'], {
      GIT_AUTHOR_NAME: 'Max',
      GIT_AUTHOR_EMAIL: 'max@example.org',
      GIT_AUTHOR_DATE: `2020-03-${day}T10:00:00Z`,
      GIT_COMMITTER_DATE: `2020-03-${day}T10:00:00Z`,
    });
  project.repo.commit(title, theirs, BY_BOB);
  expect(await afterSync()).toBe('superseded');
  revert(10);
  expect(await afterSync()).toBe('new');
  await reindex(project.store, extract);
  expect(await afterSync()).toBe('new');
  revert(11);
  expect(await afterSync()).toBe('superseded');
  for (const state of ['new', 'superseded']) {
    project.repo.git(['reset', '--hard', 'HEAD^']);
    expect(await afterSync()).toBe(state);
  }
});

test("a stranger's patch overtakes nothing until it is committed", async () => {
  await project.add([
    project.patch('p', TITLE, RETRY),
    project.patch('other', 'Never block', resetWith('restart(p)'), { from: BY_BOB.author }),
  ]);
  await project.sync();
  expect(await project.outcomes()).toEqual({ p: 'new', other: 'new' });
});

test('a topic leaves out prefixes, file names and stock words', () => {
  expect(topicOf('RDMA/hns: qp: Fix a leak in port.c on reset', ['src/port.c'])).toEqual(['leak', 'reset']);
});
