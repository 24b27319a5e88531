// Mail that costs far more to read than its size suggests. The first mail of each kind has the Message-ID `idOf(0)`.
import { diff, patchBody } from '../../test/support/mail.ts';
import { listMail } from '../../test/support/scene.ts';

const MAX = 'Max Maintainer <max@example.org>';

export const idOf = (at) => `costly-${at}@example.org`;
const times = (length, make) => Array.from({ length }, (_, at) => make(at));
const dateOf = (at) => new Date(Date.UTC(2020, 2, 2, 10, 0, at)).toUTCString();
const mailAt = (at, fields) => listMail(idOf(at), { date: dateOf(at), ...fields });
const onePatch = (body) => [mailAt(0, { subject: '[PATCH] port: rework', body })];
const patchAt = (at, tag, parents = []) =>
  mailAt(at, { subject: `[${tag}] change ${at}`, parents, body: patchBody(diff(`src/${at}.c`)) });
const replyAt = (at, parent, body) =>
  mailAt(at, { from: MAX, subject: 'Re: [PATCH] change 0', parents: [idOf(parent)], body });

function nestedQuotes(depth, lines) {
  const body = '<blockquote>'.repeat(depth) + 'x<br>'.repeat(lines);
  return [mailAt(0, { headers: { 'Content-Type': 'text/html' }, body })];
}

function manyAcks(personAt) {
  return [
    mailAt(0, { subject: '[PATCH 0/50] rework' }),
    ...times(50, (at) => patchAt(at + 1, `PATCH ${at + 1}/50`, [idOf(0)])),
    replyAt(51, 0, times(2000, (at) => `Acked-by: ${personAt(at)}\n`).join('')),
  ];
}

function largePatch(lines) {
  const header = `diff --git a/t.h b/t.h\nnew file mode 100644\n--- /dev/null\n+++ b/t.h\n@@ -0,0 +1,${lines} @@\n`;
  const line = (at) => `+#define PORT_REGISTER_${String(at).padEnd(32, '_')} 0x00000001\n`;
  return onePatch(patchBody(header + times(lines, line).join('')));
}

const distinctWords = (count) => times(count, (at) => `w${at.toString(36)}${at % 10 === 9 ? '\n' : ' '}`);

export const COSTLY_MAILS = {
  'HTML, 900 quotes deep, 100,000 lines': () => nestedQuotes(900, 100_000),
  'HTML, 300 quotes deep, 10,000 lines': () => nestedQuotes(300, 10_000),
  '2,000 acks of others to 50 patches': () => manyAcks((at) => `P ${at} <p${at}@example.org>`),
  '2,000 acks in one name to 50 patches': () => manyAcks((at) => `Max Maintainer <p${at}@example.org>`),
  '8 MB of blank lines before a diff': () => onePatch('\n'.repeat(8_000_000) + patchBody()),
  '1.4 MB of blank lines before a diff': () => onePatch('\n'.repeat(1_400_000) + patchBody()),
  'A patch of 45 MB': () => largePatch(670_000),
  'A patch of 15 MB': () => largePatch(223_000),
  'A million distinct words': () => [mailAt(0, { body: distinctWords(1_000_000).join('') })],
  '1,000 mails [PATCH 1/9999]': () => times(1000, (at) => patchAt(at, 'PATCH 1/9999')),
};

const thread = (parentOf, body) => (size) =>
  times(size, (at) => (at === 0 ? patchAt(0, 'PATCH') : replyAt(at, parentOf(at), body)));

export const LARGE_THREADS = {
  chain: thread((at) => at - 1, 'Why?\n'),
  star: thread(() => 0, 'Why?\n'),
  'chain of reviews': thread((at) => at - 1, `Reviewed-by: ${MAX}\n`),
  'star of reviews': thread(() => 0, `Reviewed-by: ${MAX}\n`),
};
