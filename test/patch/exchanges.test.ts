import fc from 'fast-check';
import { analyse } from '../../src/patch/analyse.ts';
import { comparablePart, compareParts, followLines, interdiffText } from '../../src/patch/interdiff.ts';
import { needsAnswer } from '../../src/patch/remarks/courtesy.ts';
import { findExchanges } from '../../src/patch/remarks/exchanges.ts';
import { placeRemarks } from '../../src/patch/remarks/place.ts';
import { findTouch, topicOf } from '../../src/patch/remarks/touched.ts';
import { toVersion } from '../../src/patch/remarks/version.ts';
import { mail } from '../support/mail.ts';

const CODE = [
  'int reset(void)',
  '{',
  '\tint n = MAX_PORTS;',
  '\tlock();',
  '\tflush();',
  '\twait();',
  '\tunlock();',
  '\treturn n;',
  '}',
];

function patch({ code = CODE, message = 'Reset the port.', path = 'a.c', mode = '100644' } = {}) {
  const header = `diff --git a/${path} b/${path}\nnew file mode ${mode}\n--- /dev/null\n+++ b/${path}`;
  const body = `${message}\n---\n${header}\n@@ -0,0 +1,${code.length} @@\n${code.map((line) => `+${line}\n`).join('')}`;
  return analyse(mail({ id: 'p@example.org', subject: '[PATCH] port: reset', body }));
}
const edited = (from, ...to) => ({ code: CODE.flatMap((line) => (line === from ? to : line)) });
const quote = (last) =>
  CODE.slice(0, CODE.indexOf(last) + 1)
    .map((line) => `> +${line}\n`)
    .join('');

/** Each reply answers the one before it. */
async function place(bodies) {
  const replies = bodies.map((body, at) => ({
    messageId: `${at}`,
    parent: `${at - 1}`,
    lines: body.split('\n'),
  }));
  return placeRemarks((await patch()).sections, replies);
}

test.each([
  'Hi Ada,',
  'Hi!\n\nOn Mon, 2 Mar 2020 at 10:00, Ada <ada@example.org>\nwrote:',
  'Nice catch, thanks!\n\nBo',
  'Looks good. You can add:\n\nReviewed-by: Bo <bo@example.org>\n\nBo',
  'Applied, thanks.',
  'A few comments below.',
  '+1',
  'I like this part. Amazing.',
  'Reviwed-by: Bo <bo@example.org>',
])('%j needs no answer', (text) => {
  expect(needsAnswer(text.split('\n'))).toBe(false);
});

test.each([
  'Typo',
  'Why?',
  'Looks good, but it leaks.',
  'Thanks. This leaks the port.',
  's/teh/the/',
  'Here as well.',
])('%j needs an answer', (text) => {
  expect(needsAnswer(text.split('\n'))).toBe(true);
});

const REVIEW = ['bo', '> +\tlock();\nWhy take the lock here?\n> +\twait();\nThis can hang for ever.'];
test.each([
  ['nobody answers', [REVIEW], [false, false]],
  ['the author answers one', [REVIEW, ['ada', '> Why take the lock here?\nFor the list.']], [true, false]],
  [
    'the author answers under the code',
    [REVIEW, ['ada', '> > +\twait();\nIt has a timeout.']],
    [false, true],
  ],
  ['the author promises all', [REVIEW, ['ada', 'Will fix in v2.', { concedes: true }]], [true, true]],
  ['the author only pings', [REVIEW, ['ada', 'Anyone else?', { isAside: true }]], [false, false]],
  [
    'the author accepts the rest',
    [REVIEW, ['ada', '> Why take the lock here?\nFor the list. I agree with the rest.']],
    [true, true],
  ],
  ['another answers', [REVIEW, ['cy', '> This can hang for ever.\nNo, it has a timeout.']], [false, true]],
  ['another agrees', [REVIEW, ['cy', '> This can hang for ever.\n+1']], [false, false]],
  ['the reviewer adds to it', [REVIEW, ['bo', '> This can hang for ever.\nIt just did.']], [false, false]],
  ['the reviewer takes it back', [REVIEW, ['bo', '> This can hang for ever.\nNever mind.']], [false, true]],
  [
    'it is fixed while merging',
    [REVIEW, ['bo', 'Fixed these and merged.', { hasApplied: true }]],
    [true, true],
  ],
  [
    'the author answers a remark that is repeated',
    [
      ['bo', '> +\tlock();\nCheck the result.\n> +\twait();\nHere as well.'],
      ['ada', '> Check the result.\nIt is void.'],
    ],
    [true, true],
  ],
  ['a maintainer tells of a plan', [['bo', 'There is a freeze. I will merge it afterwards.']], []],
  [
    'the author quotes past a remark',
    [REVIEW, ['ada', '> This can hang for ever.\n> > +\tunlock();\nIt has a timeout.']],
    [false, true],
  ],
  [
    'the author answers above the quote',
    [REVIEW, ['ada', 'The list needs it, and it times out.']],
    [true, true],
  ],
  ['someone praises a line', [['bo', '> +\tlock();\n+1 for this, it is not obvious.']], []],
  [
    'the author answers from Zimbra',
    [REVIEW, ['ada', '----- Original Message -----\n> This can hang for ever.\n\nIt has a timeout.']],
    [false, true],
  ],
  ['someone only talks', [['bo', 'My first computer had such a port.']], []],
  ['a maintainer has made the edit', [['bo', '> +\tlock();\nAnd fixed this call.']], []],
  ['the author makes a note', [['ada', '> +\tlock();\nThis should go.']], []],
  ['a bot speaks', [['bot', '> +\tlock();\nwarning: unused result']], []],
  ['a maintainer tells of an edit', [['bo', '> +\tlock();\nI dropped this and pushed.']], []],
])('when %s', async (_, replies: any[], answered) => {
  const voiceOf = ({ messageId }): any => {
    const [person, , more] = replies[Number(messageId)];
    return person === 'bot' ? undefined : { person, isAuthor: person === 'ada', ...more };
  };
  const exchanges = findExchanges(await place(replies.map(([, body]) => body)), voiceOf);
  expect(exchanges.map(({ isAnswered }) => isAnswered)).toEqual(answered);
});

const ON_WAIT = `${quote('\twait();')}This can hang.`;
test.each([
  ['its line changes', ON_WAIT, edited('\twait();', '\twait(1);'), 'there'],
  ['its white space changes', ON_WAIT, edited('\twait();', '    wait();'), 'there'],
  ['a line is put under it', ON_WAIT, edited('\twait();', '\twait();', '\tcheck();'), 'there'],
  ['only the next line changes', ON_WAIT, edited('\tunlock();', '\tdrop();'), null],
  ['a far line changes', ON_WAIT, edited('\tint n = MAX_PORTS;', '\tint n = 4;'), 'elsewhere'],
  [
    'a far line that it names changes',
    `${quote('\treturn n;')}MAX_PORTS is too many.`,
    edited('\tint n = MAX_PORTS;', '\tint n = 4;'),
    'there',
  ],
  [
    'a name that it proposes comes',
    `${quote('{')}Call port_stop() too.`,
    edited('\tunlock();', '\tport_stop();'),
    'there',
  ],
  ['a file that it names comes', `${quote('{')}This belongs in b.c.`, { path: 'lib/b.c' }, 'there'],
  ['a line that it does not quote changes', '> +\twait();\nThis can hang.', edited('\tlock();'), null],
  ['the file only moves', ON_WAIT, { path: 'lib/b.c' }, null],
  [
    'the mode changes under a remark on the header',
    '> +++ b/a.c\nNot executable?',
    { mode: '100755' },
    'there',
  ],
  ['the quoted message changes', '> Reset the port.\nWhich?', { message: 'Reset port 1.' }, 'there'],
  [
    'the message only gains a review',
    'The commit message is thin.',
    { message: 'Reset the port.\n\nAcked-by: Bo <bo@example.org>' },
    null,
  ],
  [
    'the diff changes under a remark on the message',
    'The commit message is thin.',
    edited('\twait();'),
    null,
  ],
  ['the diff changes under a general remark', 'It does not build.', edited('\twait();'), 'elsewhere'],
])('a remark is held against a later version in which %s', async (_, body, change, touch) => {
  const [remark] = await place([body]);
  expect(findTouch(remark, toVersion(await patch()), [toVersion(await patch(change))])).toBe(touch);
});

test('a remark is on the diff, the message or the whole patch', async () => {
  const remarks = await place([`It does not build.\n> Reset the port.\nWhich?\n${ON_WAIT}`]);
  const version = toVersion(await patch());
  expect(remarks.map((remark) => topicOf(remark, version))).toEqual(['patch', 'message', 'diff']);
});

test('a version that is sent again as it was touches no remark', async () => {
  const version = toVersion(await patch());
  const remarks = fc.tuple(fc.constantFrom(...CODE), fc.string());
  await fc.assert(
    fc.asyncProperty(remarks, async ([line, text]) => {
      for (const remark of await place([`${quote(line)}Blank line? ${text}`]))
        expect(findTouch(remark, version, [version])).toBeNull();
    }),
    { seed: 1, numRuns: 50 },
  );
});

test('an interdiff shows a change of mode', async () => {
  const partsOf = async (options) => (await patch(options)).patch?.files.map(comparablePart) ?? [];
  expect(interdiffText(compareParts(await partsOf({}), await partsOf({ mode: '100755' })))).toBe(
    ' ## a.c\n-new file mode 100644\n+new file mode 100755',
  );
});

test('lines are followed to where they went, or to what replaced them', () => {
  const part = (text) => ({ name: '', lines: text.split('') });
  expect(followLines(part('abc'), part('xayzc')).join(' ')).toBe('1,1 2,3 4,4');
});
