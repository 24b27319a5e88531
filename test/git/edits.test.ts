import { readEdits } from '../../src/archive/repositories/edits.ts';
import { requireMail } from '../../src/archive/read/mail.ts';
import { port, source, useProject, withLines } from '../support/landing.ts';

const project = useProject();
const TITLE = 'port: count the resets';
const counting = withLines('count', 12);

async function editsOf(files, message, committed = files) {
  await project.add([project.patch('p', TITLE, files)]);
  const commit = project.repo.commit(`${TITLE}\n\n${message}`, committed);
  await project.sync();
  const db = project.store.read;
  return (await readEdits(db, await requireMail(db, 'p@example.org'))).get(commit);
}

test('trailers that a maintainer adds are no edit', async () => {
  const trailers = 'Signed-off-by: Bo <bo@example.org>\nLink: https://lists.example.org/p@example.org/';
  expect(await editsOf(port(counting), `Explain the change.\n\n${trailers}`)).toBe('');
});

test('an edit of the commit message is shown', async () => {
  expect(await editsOf(port(counting), 'Explain it better.')).toBe(
    ' ## Commit message\n-Explain the change.\n+Explain it better.',
  );
});

test('an edit far from the top of a file names that file alone', async () => {
  const files = { 'lib/link.c': withLines('seen', 1, source('link')), ...port(counting) };
  const edits = await editsOf(files, 'Explain the change.', {
    ...files,
    ...port(counting.replace('[9]++', '[9]--')),
  });
  expect(edits.match(/^.## .*/gm)).toEqual([' ## src/port.c']);
});
