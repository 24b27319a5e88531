import { diff, patchBody } from '../support/mail.ts';
import { attachment, multipart, parse } from './parse.ts';

const SIGNED = 'Explain the change.\n\nSigned-off-by: Ada Lovelace <ada@example.org>';
const DIFFSTAT = ' src/port.c | 2 +-\n 1 file changed, 1 insertion(+), 1 deletion(-)';
const FOOTER = `${'_'.repeat(47)}\ndev mailing list\ndev@example.org\nhttps://example.org/listinfo/dev\n`;

test('tells message, notes, diffstat, diff, signature and footer apart', async () => {
  const notes = `v2: rename\nAcked-by: Not Yet <later@example.org>\n\n${DIFFSTAT}`;
  const { patch, trailers } = await parse({
    body: `${SIGNED}\n---\n${notes}\n\n${diff()}-- \n2.39.5\n\n${FOOTER}`,
  });
  expect(patch).toMatchObject({ message: SIGNED, notes, diff: diff(), damage: [] });
  expect(trailers).toHaveLength(1);
});

test('finds the end of the message without a --- line', async () => {
  const { patch } = await parse({ body: `${SIGNED}\n\n${DIFFSTAT}\n\n${diff()}${FOOTER}` });
  expect(patch).toMatchObject({ message: SIGNED, notes: DIFFSTAT, diff: diff() });
});

test.each(['-- >8 --', '----8<----8<----', '--- 8< --- cut here --- 8< ---'])(
  'drops what stands above %s',
  async (scissors) => {
    const { patch } = await parse({ body: `How about this?\n\n${scissors}\n${patchBody()}` });
    expect(patch.message).toBe(SIGNED);
  },
);

test('an in-body From, Subject and Date describe the commit, and the mail keeps its own', async () => {
  const record = await parse({
    subject: '[PATCH v2 2/3] from Grace',
    body: `From: Grace Hopper <grace@example.org>
Subject: port: count
 the ports
Date: Sun, 1 Mar 2020 09:00:00 +0100

${patchBody()}`,
  });
  expect(record).toMatchObject({ from: { email: 'ada@example.org' }, date: '2020-03-02T10:00:00.000Z' });
  expect(record.patch).toMatchObject({
    title: 'port: count the ports',
    index: 2,
    author: { name: 'Grace Hopper', email: 'grace@example.org' },
    authorDate: '2020-03-01T08:00:00.000Z',
    message: SIGNED,
  });
});

test('reads the header of a Mercurial changeset', async () => {
  const header =
    '# HG changeset patch\n# User Grace <grace@example.org>\n# Date 1114518609 -7200\n# Node ID 1a';
  const { patch } = await parse({ body: `${header}\n${patchBody()}` });
  expect(patch).toMatchObject({
    author: { email: 'grace@example.org' },
    authorDate: '2005-04-26T12:30:09.000Z',
    message: SIGNED,
  });
});

test('finds a sign-off that an old mail put under its first ---', async () => {
  const { patch } = await parse({ body: `Hello,\n---\n${SIGNED}\n\n${diff()}` });
  expect(patch.signedOffByAuthor).toBe(true);
});

describe('a commit pasted under a greeting', () => {
  const signOff = 'Signed-off-by: Ada Lovelace <ada@example.org>';
  const header = 'From: Ada King <ada@example.org>\nSubject: [PATCH] port: close\n';
  const shown = `commit ${'a'.repeat(40)}\nAuthor: Ada King <ada@example.org>\n\n    port: close\n\n    Why.\n`;

  test.each([
    ['with its header alone', `${header}\nWhy.\n\n${signOff}\n---\n`],
    ['under a rule', `---\n${header}\nWhy.\n\n${signOff}\n---\n`],
    ['from git show', `${shown}\n    ${signOff}\n\n`],
  ])('%s has its own title, author and message', async (_, pasted) => {
    const { patch } = await parse({
      subject: 'Re: a crash',
      body: `> Help!\n\nTry this.\n\n${pasted}${diff()}`,
    });
    expect(patch).toMatchObject({
      title: 'port: close',
      author: { name: 'Ada King' },
      message: `Why.\n\n${signOff}`,
    });
  });

  test('is not the patch when the message only cites it', async () => {
    const { patch } = await parse({ body: `Undo this:\n\n${shown}\n${signOff}\n---\n${diff()}` });
    expect(patch).toMatchObject({ title: 'port: rename', author: { name: 'Ada Lovelace' } });
  });
});

test('a sign-off under the diff counts', async () => {
  const { patch } = await parse({
    body: `Why.\n\n${diff()}\nSigned-off-by: Ada Lovelace <ada@example.org>\n`,
  });
  expect(patch.signedOffByAuthor).toBe(true);
});

test('a diff sent both inline and attached counts once', async () => {
  const inline = patchBody(diff().replace(/^ /gm, ''));
  const { patch } = await parse(multipart(`\n${inline}`, attachment('port.patch', diff())));
  expect(patch).toMatchObject({ diff: diff(), damage: [], signedOffByAuthor: true });
});

test.each([
  ['port: rename', 2],
  ['port: close', null],
])('"%s", pasted in a reply to patch 2, has the position %s', async (title, index) => {
  const body = `Like this:\n\nSubject: [PATCH] ${title}\n\n${patchBody()}`;
  const { patch } = await parse({ subject: 'Re: [PATCH 2/4] port: rename', body });
  expect(patch).toMatchObject({ title, index });
});
