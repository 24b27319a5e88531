import { workOnBacklog } from '../../src/archive/bases/backlog.ts';
import { readSeries } from '../../src/archive/read/series-record.ts';
import { readEdits } from '../../src/archive/repositories/edits.ts';
import { requireMail } from '../../src/archive/read/mail.ts';
import { attachment, multipart } from '../patch/parse.ts';
import { port, source, useProject, withLines } from '../support/landing.ts';
import { mail } from '../support/mail.ts';

const project: any = useProject();

const COUNT = ['port: count each reset of a port', port(withLines('resets', 30))] as const;
const TRACE = [
  'link: trace the state of a link',
  { 'lib/link.c': withLines('trace', 5, source('link')) },
] as const;

function both(id = 'p', date = '2 Mar 2020 10:00:00 +0000', commits: any = [COUNT, TRACE]) {
  const files = commits.map(([title, change], at) =>
    attachment(
      `${at}.patch`,
      `Subject: [PATCH ${at + 1}/2] ${title}\n\nWhy.\n---\n${project.diffOf(change)}`,
    ),
  );
  return mail({ id: `${id}@example.org`, subject: 'Two steps', date, ...multipart('\nAttached.', ...files) });
}

test.each([
  ['the large one', COUNT, TRACE],
  ['the small one', TRACE, COUNT],
])('a mail with two commits is partly landed with %s, and accepted with both', async (_, first, second) => {
  await project.add([both()]);
  project.repo.commit(`${first[0]}\n\nLink: https://example.org/r/p@example.org`, first[1]);
  await project.sync();
  expect(await project.outcomes()).toEqual({ p: 'new link' });
  expect(await project.find('is:partly-landed')).toEqual(['p@example.org']);

  project.repo.commit(...second);
  await project.sync();
  expect(await project.record('p')).toMatchObject({
    state: 'accepted',
    landed: [{ similarity: 100 }, { similarity: 100 }],
  });
  const edits = await readEdits(project.store.read, await requireMail(project.store.read, 'p@example.org'));
  expect([...edits.values()].join()).not.toContain('.c');
});

test('it is accepted when it arrives after both', async () => {
  const raw = both();
  project.repo.commit(...COUNT);
  project.repo.commit(...TRACE);
  await project.sync();
  await project.add([raw]);
  await project.sync();
  expect(await project.outcomes()).toEqual({ p: 'accepted patch-id patch-id' });
});

test.each([
  ['as they are', TRACE[1]],
  ['with an edit', { 'lib/link.c': withLines('trace', 6, source('link')) }],
])('it is accepted when both are squashed %s', async (_, trace) => {
  await project.add([both()]);
  project.repo.commit(COUNT[0], { ...COUNT[1], ...trace });
  await project.sync();
  expect((await project.record('p')).state).toBe('accepted');
});

test('it stays open when one commit lands from a mail of its own', async () => {
  await project.add([both(), project.patch('q', ...COUNT, { date: '3 Mar 2020 10:00:00 +0000' })]);
  project.repo.commit(...COUNT);
  await project.sync();
  expect(await project.outcomes()).toEqual({ p: 'new', q: 'accepted patch-id' });
});

test('its own commit is no conflict for a mail that is partly landed', async () => {
  await project.add([both()]);
  await project.sync();
  await workOnBacklog(project.store);
  project.repo.commit(...COUNT);
  await project.sync();
  await workOnBacklog(project.store);
  const series = await readSeries(project.store.read, await requireMail(project.store.read, 'p@example.org'));
  expect(series).toMatchObject({ state: 'new', conflict: null, waiting: { on: 'review' } });
});
