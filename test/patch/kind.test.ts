import { openArchive } from '../support/archive.ts';
import { diff, mail, patchBody } from '../support/mail.ts';
import { parse } from './parse.ts';

const quoted = (text) => text.replace(/^(?=.)/gm, '> ');
const reply = (body) => ({ subject: 'Re: [PATCH 1/2] port: rename', parents: ['0@example.org'], body });
const inPipermail = (body) => ({
  ...reply(body),
  subject: '[dev] [PATCH 1/2] port: rename',
  from: 'ada at example.org (Ada Lovelace)',
});
const OUTLOOK = '-----Original Message-----\nFrom: Grace\nSent: Monday\n\n';
const PASTED = `commit ${'a'.repeat(40)}\nAuthor: Grace <grace@example.org>\n
    Break it.\n\n    Signed-off-by: Grace <grace@example.org>\n\n${diff()}`;

test.each([
  ['a diff with no tag', 'patch', { subject: 'port: rename', body: diff() }],
  ['a signed-off patch under Re:', 'patch', reply(`> Why?\n\n${patchBody()}`)],
  ['a pipermail patch in a thread', 'patch', inPipermail(patchBody())],
  ['a quoted diff', 'reply', reply(`${quoted(patchBody())}\nFine.\n`)],
  ['a suggested diff', 'reply', reply(`Perhaps this:\n\n${diff()}`)],
  ['a patch that Outlook copied unmarked', 'reply', reply(`Thanks.\n\n${OUTLOOK}${patchBody()}`)],
  ["another person's pasted commit", 'reply', reply(`This one broke it:\n\n${PASTED}`)],
  ['a pipermail reply without Re:', 'reply', inPipermail('Applied, thanks.\n')],
  ['a diff suggested in pipermail', 'reply', inPipermail(`> Why?\n\nTry:\n${diff()}`)],
  [
    'a numbered patch that can also be pulled',
    'patch',
    { subject: '[for-next 1/9] ports', body: `Or pull from git://example.org/a.git b\n\n${patchBody()}` },
  ],
  ['a cover', 'cover', { subject: '[PATCH 0/2] ports' }],
  ['a cover with an interdiff', 'cover', { subject: '[PATCH v2 00/12] ports', body: diff() }],
  ['a PATCH tag with no diff', 'other', { subject: '[PATCH] forgot to attach' }],
])('%s is of the kind %s', async (_, kind, fields) => {
  const record = await parse(fields);
  expect(record.kind).toBe(kind);
  expect(record.patch !== null).toBe(kind === 'patch');
});

test('a quoted or suggested diff is searchable', async () => {
  const archive = await openArchive();
  await archive.add([
    mail({ id: 'quoted@example.org', ...reply(quoted(diff())) }),
    mail({ id: 'suggested@example.org', ...reply(diff()) }),
  ]);
  const found = await archive.find('num_ports').finally(() => archive.close());
  expect(new Set(found)).toEqual(new Set(['quoted@example.org', 'suggested@example.org']));
});

describe('a pull request', () => {
  const url = 'git://example.org/ports.git';

  test.each([
    ['from git', `are available in the Git repository at:\n\n  ${url} tags/v2\n\nfor you`, 'tags/v2'],
    ['with a wrapped invitation', `are available in the git\nrepository at:\n\n  ${url} next\n`, 'next'],
    ['with a wrapped ref', `are available in the Git repository at:\n\n  ${url}\ntags/v2\n\nfor`, 'tags/v2'],
    ['written freely', `Please pull these fixes from Grace.\nYou can pull them from\n ${url} rc\n`, 'rc'],
    ['with no ref', `Please pull from\n\n  ${url}\nand tell me how it went.\n`, null],
    ['wrapped inside its URL', `Please pull from\n${url.replace('/ports', '/\nports')} next\n`, 'next'],
    ['wrapped inside its ref', `Please pull from\n\n  ${url} tags/for-\nada\n`, 'tags/for-ada'],
    ['with no blank line after its ref', `Please pull from\n${url}\nnext\nfor you to fetch`, 'next'],
    ['with its URL in brackets', `Please pull:\n\n  <${url}> next\n`, 'next'],
    ['that names its ref first', `Please pull from the next branch of\n\n  ${url}\n`, 'next'],
    ['with its diff', `Please pull from ${url} next\n\n${diff()}`, 'next'],
  ])('%s gives its URL and ref', async (_, body, ref) => {
    expect(await parse({ subject: '[GIT PULL] ports', body })).toMatchObject({
      kind: 'pull',
      pull: { url, ref },
    });
  });

  test('is not repeated by the reply that quotes it', async () => {
    const record = await parse(reply(`> Please pull from ${url} next\n\nPulled.\n`));
    expect(record).toMatchObject({ kind: 'reply', pull: null });
  });
});
