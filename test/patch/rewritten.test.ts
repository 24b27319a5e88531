// What people, trackers and archives make of a mail's tags and addresses.
import { analyse } from '../../src/patch/analyse.ts';
import { toAmMail } from '../../src/patch/am-mail.ts';
import { ownLines, readReviewTrailers } from '../../src/patch/review-trailers.ts';
import { parseSubject } from '../../src/patch/subject.ts';
import { splitCombined } from '../../src/patch/trailers.ts';
import { diff, mail, patchBody } from '../support/mail.ts';
import { multipart, parse } from './parse.ts';

const ADA = 'Ada Lovelace <ada@example.org>';
async function amMail(fields) {
  const analysis = await analyse(mail({ id: 'one@example.org', subject: '[PATCH] port: rename', ...fields }));
  return toAmMail(analysis, analysis.patch, [], '[PATCH]').toString();
}

describe('a combined trailer', () => {
  test.each([
    ['Reviewed-and-tested-by', ['Reviewed-by', 'Tested-by']],
    ['Tested-and-Acked-by', ['Tested-by', 'Acked-by']],
    ['Reported-bisected-and-tested-by', ['Reported-by', 'Bisected-by', 'Tested-by']],
    ['Reviewed-by-and-tested-by', ['Reviewed-by', 'Tested-by']],
    ['Reviewed/Tested-by', ['Reviewed-by', 'Tested-by']],
    ['Acked & tested-by', ['Acked-by', 'Tested-by']],
    ['Reviewed and Tested-by', ['Reviewed-by', 'Tested-by']],
    ['Reported-and-bisected-by', ['Reported-by', 'Bisected-by']],
    ['Not-reviewed-and-tested-by', ['Not-reviewed-and-tested-by']],
    ['Reviewed-and-not-tested-by', ['Reviewed-and-not-tested-by']],
    ['Compile-tested-by', ['Compile-tested-by']],
  ])('%s gives %j', async (key, keys) => {
    const { trailers } = await parse({ subject: 'Re: port', body: `${key}: ${ADA}\n` });
    expect(trailers.flatMap(splitCombined)).toMatchObject(
      keys.map((each) => ({ key: each, email: 'ada@example.org' })),
    );
  });

  test.each(['', 'Looks good, '])('after %j gives each review once', async (leadIn) => {
    const body = `${leadIn}Reviewed-and-tested-by: ${ADA}\nAcked-by: ${ADA}\n`;
    const { sections, mail: read } = await analyse(mail({ subject: 'Re: port', body }));
    const keys = readReviewTrailers(ownLines(sections, read.from)).map(({ key }) => key);
    expect(keys).toEqual(['Reviewed-by', 'Tested-by', 'Acked-by']);
  });

  test('stays as it is in a commit message', async () => {
    const text = await amMail({ body: `Reported-and-tested-by: ${ADA}\n${patchBody()}` });
    expect(text.match(/^.*tested-by/gim)).toEqual(['Reported-and-tested-by']);
  });
});

describe("a bug tracker's prefix", () => {
  test.each(['bug#7: ', 'Bug#7: ', '[bug#7] ', '[dev] bug#7: ', 'kern/7: ', 'Issue 7: ', '[Bug 7] New: '])(
    '%j does not hide the tag',
    (prefix) =>
      expect(parseSubject(`${prefix}[PATCH v2 1/2] heap: grow`)).toEqual(
        parseSubject('[PATCH v2 1/2] heap: grow'),
      ),
  );

  test.each([
    ['Bug#7: heap: overflows', 'Bug#7: heap: overflows'],
    ['[PATCH] bug#7: [heap] grow', 'bug#7: [heap] grow'],
  ])('stays in the title of %j', (subject, title) => expect(parseSubject(subject).title).toBe(title));

  test.each([
    ['0/2', '> Why.\n\nFine.\n'],
    ['1/2', 'Fine.\n'],
    ['1/2', `> Explain.\n\nRather so:\n\n${diff()}`],
  ])('in the place of "Re:" leaves an answer to %s a reply', async (position, body) => {
    const subject = `bug#7: [PATCH ${position}] heap: grow`;
    expect(await parse({ subject, parents: ['p@example.org'], body })).toMatchObject({ kind: 'reply' });
  });

  const diffstat = ' heap.c | 2 +-\n 1 file changed, 1 insertion(+), 1 deletion(-)\n';
  test.each([
    ['cover', '0/2', 'Done.\n', { 'X-Mailer': 'git-send-email 2.40.0' }],
    ['cover', '0/2', `Done.\n\n${diffstat}`, {}],
    ['patch', '1/2', `---\n${diff()}`, { 'X-Mailer': 'git-send-email 2.40.0' }],
    ['patch', '1/2', `---\n${diffstat}\n${diff()}`, {}],
  ])('leaves a %s that git wrote what it is, though it quotes', async (kind, position, rest, headers) => {
    const subject = `[bug#7] [PATCH v2 ${position}] heap: grow`;
    const body = `The manual says:\n\n> Grow early.\n\n${rest}`;
    expect(await parse({ subject, parents: ['p@example.org'], body, headers })).toMatchObject({ kind });
  });
});

describe("HyperKitty's (a)", () => {
  const change = diff('OWNERS', 'can@300 ben@example.org', 'if(a)port.count++; <eve@example.org>');
  const exported = (text) => multipart(`\n${text.replace(/(?<=\w)@(?=\w)/g, '(a)')}`);

  test('is read as the mail that was sent', async () => {
    const body = `Link: https://example.org/r/1@example.org\n${patchBody(change)}`;
    expect(await parse(exported(body))).toEqual(await parse({ body }));
    expect(await amMail(exported(body))).toBe(await amMail({ body }));
  });

  test('is restored in a trailer that was copied from its pages', async () => {
    const body = 'Ask eve@example.org.\n\nAcked-by: Ben <ben(a)example.org>\n';
    expect((await parse({ body })).trailers).toMatchObject([{ name: 'Ben', email: 'ben@example.org' }]);
  });

  test.each([
    ['has addresses too', (body) => multipart(`\n${patchBody(body)}`)],
    ['has it only in the diff', (body) => ({ body })],
    [
      'is from pipermail',
      (body) => ({ from: 'ada at example.org (Ada)', body: patchBody(body, 'Ada <ada(a)example.org>') }),
    ],
    [
      'came through a mail server',
      (body) => ({ body: `ada(a)example.org\n${body}`, headers: { Received: 'x' } }),
    ],
  ])('stays in a mail that %s', async (_, fieldsOf) => {
    const typed = diff('README', 'Write to us.', 'Write to ben(a)example.org.');
    expect((await parse(fieldsOf(typed))).patch.diff).toBe(typed);
  });
});

test.each([' at ', ' en ', '在', ' 於 ', 'در', ' ＠ ', ' a bildua ', '  ', ' at'])(
  'the addresses of a pipermail archive that writes %j are restored',
  async (at) => {
    const owners = diff('OWNERS', 'Nobody', `Ben <ben${at}example.org>`);
    const body = `Acked-by: ben${at}example.org\n${patchBody(owners, `Ada <ada${at}example.org>`)}`;
    expect(await parse({ from: `ada${at}example.org (Ada)`, body })).toMatchObject({
      from: { name: 'Ada', email: 'ada@example.org' },
      trailers: [{ email: 'ben@example.org' }, { name: 'Ada', email: 'ada@example.org' }],
      patch: { damage: ['obfuscated'] },
    });
  },
);

test("a translated archive's other words in angle brackets stay", async () => {
  const change = diff('README', 'Nothing', 'cat <in | out.txt>');
  expect((await parse({ from: 'ada en example.org (Ada)', body: change })).patch.diff).toBe(change);
});

test('a name in a comment loses its escapes', async () => {
  const { from } = await parse({ from: String.raw`ada@example.org (Ada \"Ace\" \(A\) Quill)` });
  expect(from.name).toBe('Ada "Ace" (A) Quill');
});

test.each([
  ['utf-7', 'Zo+AOs', ['charset']],
  ['unicode-1-1-utf-7', 'Plain.', []],
  ['iso-2022-kr', '\x1b$)C\x0e0!\x0f', ['charset']],
  ['hz-gb-2312', '~{<:~}', ['charset']],
])('text in %s, which is not decoded, warns if that shows', async (charset, body, codes) => {
  const { warnings } = await parse({ headers: { 'Content-Type': `text/plain; charset=${charset}` }, body });
  expect(warnings.map(({ code }) => code)).toEqual(codes);
});

test.each([
  ['', 'ring-1.0/src/ring.c', 'src/ring.c'],
  ['', 'ring-20240301/debian/rules', 'debian/rules'],
  ['', 'ring_2.1+dfsg/ring.c', 'ring.c'],
  ['', 'utf-8/ring.c', 'utf-8/ring.c'],
  ['', 'python2.7/ring.py', 'python2.7/ring.py'],
  ['', 'v1.0/ring.c', 'v1.0/ring.c'],
  ['', '802.11/ring.c', '802.11/ring.c'],
  ['Index: v1.0/ring.c\n', 'v1.0/ring.c', 'v1.0/ring.c'],
])('a plain diff under %j with %s on both sides changes %s', async (above, written, path) => {
  const body = `${above}--- ${written}\n+++ ${written}\n@@ -1 +1 @@\n-a\n+b\n`;
  expect((await parse({ body })).patch.files).toMatchObject([{ path }]);
});

test("a list's footer is known with a space after each line", async () => {
  const footer = `${'_'.repeat(47)} \ndev mailing list \ndev@example.org \n`;
  const { patch } = await parse({ body: `--- a/x\n+++ b/x\n@@ -1,4 +1,4 @@\nsame\n-a\n+b\n${footer}` });
  expect(patch.diff).not.toContain('___');
});
