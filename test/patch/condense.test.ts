import { analyse } from '../../src/patch/analyse.ts';
import { condense, saidIn } from '../../src/patch/condense.ts';
import { diff, mail, patchBody } from '../support/mail.ts';

const PARENT = 'The lanes of a port are counted once,\nand never again.\n\nThat is cheap.\n';

async function condensed(body, { subject = 'Re: lanes', diffs = false } = {}) {
  const wasSaid = saidIn([await analyse(mail({ id: 'a@example.org', body: PARENT }))]);
  return condense(await analyse(mail({ id: 'b@example.org', subject, body })), { diffs, wasSaid });
}

test.each([
  [
    'only the end of a quote',
    'Hi Ada,\n\nOn 2 Mar 2020 10:00, Ada\n<ada@example.org> wrote:\n> 1\n> 2\n> 3\n> 4\n>\n\nWhy?\n\n> 5\n> 6\n',
    '> 2\n> 3\n> 4\nWhy?',
  ],
  ["only one person's quote", '> > Cheap.\n> Is it?\nYes.\n', '> Is it?\nYes.'],
  ['no closing or signature', 'Fine.\n\nKind regards,\nGrace\n-- \nExample Ltd\n', 'Fine.'],
  [
    'no footer',
    'Fine.\n_______________________________________________\ndev mailing list\ndev@example.org\n',
    'Fine.',
  ],
  [
    'the answers below a signature',
    'See below.\n-- \nGrace\n\n> Cheap.\nNo.\n',
    'See below.\n\n> Cheap.\nNo.',
  ],
  ['a greeting that says more', 'Hi, this is wrong.\nSee above.\n', 'Hi, this is wrong.\nSee above.'],
  ['a long postscript', `A.\n--\n${'B.\n'.repeat(9)}`, `A.\n--\n${'B.\n'.repeat(9).trim()}`],
  [
    'the answers within a quote without marks',
    'Inline.\n\n-----Original Message-----\nFrom: Ada\nSent: Monday\n\nThe lanes of a port are\ncounted once, and never again.\n[Grace] They change.\n\nThat is cheap.\n',
    'Inline.\n\n> The lanes of a port are\n> counted once, and never again.\n[Grace] They change.',
  ],
  [
    "Zimbra's answers",
    '----- Original Message -----\n> That is cheap.\nIt is not.\n',
    '> That is cheap.\nIt is not.',
  ],
  ['what follows its thanks', '> Cheap.\nThanks!\nPushed.\n', '> Cheap.\nThanks!\nPushed.'],
  [
    'a footnote under the signature',
    'See [1].\n-- \nGrace\n\n[1] https://example.org/\n',
    'See [1].\n\n[1] https://example.org/',
  ],
  ['a paragraph under two dashes', 'A.\n--\nB\nC\nD\nE.\n', 'A.\n--\nB\nC\nD\nE.'],
  ['a text that is all under the mark of a signature', '-- \nThe port hangs.\n', 'The port hangs.'],
  [
    'a short answer whose letters the quoted mail has, but no short piece of the quote',
    '-----Original Message-----\nFrom: Ada\nSent: Monday\n\nThe lanes of a port are counted\nonce,\nand never again.\n\nnever?\n\nThat is cheap.\n???\n',
    '> The lanes of a port are counted\n> once,\n> and never again.\nnever?\n\n> That is cheap.\n???',
  ],
  ['a short suggested diff', `> Cheap.\nLike so:\n\n${diff()}`, `> Cheap.\nLike so:\n\n${diff().trim()}`],
])('a reply keeps %s', async (_, body, expected) => {
  expect(await condensed(body)).toBe(expected);
});

test('a patch that names its author keeps what its message quotes', async () => {
  const message = 'From: Bo <bo@example.org>\n\nThe log says:\n> 1\n> 2\n> 3\n> 4\n';
  expect(await condensed(message + patchBody(diff()), { subject: '[PATCH] lanes' })).toContain(message);
});

test("a patch's diff is summed up unless it is asked for", async () => {
  const body = `> A quoted log.\n${patchBody(` src/port.c | 2 +-\n 1 file changed\n\n${diff()}`)}-- \n2.39.5\n`;
  const message = '> A quoted log.\nExplain the change.\n\nSigned-off-by: Ada Lovelace <ada@example.org>\n\n';
  expect(await condensed(body, { subject: '[PATCH] lanes' })).toBe(`${message}[diff: src/port.c +1 -1]`);
  expect(await condensed(body, { subject: '[PATCH] lanes', diffs: true })).toBe(message + diff().trim());
});
