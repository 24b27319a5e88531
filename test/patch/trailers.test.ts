import { parseTrailers } from '../../src/patch/trailers.ts';
import { diff, patchBody } from '../support/mail.ts';
import { parse } from './parse.ts';

const GRACE = { name: 'Grace Hopper', email: 'grace@example.org' };

test('keeps every kind of trailer, in order and as written', async () => {
  const lines = [
    'Fixes: 1a2b3c4d5e6f ("port: add a table")',
    'Reported-and-tested-by: Grace Hopper <grace@example.org>',
    'Closes: https://example.org/bugs/1',
    'Link: https://example.org/thread',
    'Cc: <stable@example.org> # 5.4+',
    'Change-Id: I0123456789',
    'Signed-off-by: Ada Lovelace <ada@example.org> [renamed the field]',
  ];
  const { trailers } = await parse({ body: `Note: no trailer.\n\n${lines.join('\n')}\n---\n${diff()}` });
  expect(trailers.map(({ key, value }) => `${key}: ${value}`)).toEqual(lines);
  expect(trailers.flatMap(({ email }) => email ?? [])).toEqual([
    'grace@example.org',
    'stable@example.org',
    'ada@example.org',
  ]);
});

test.each([
  ['signed-off-by:Grace Hopper <grace@example.org>', { key: 'Signed-off-by', ...GRACE }],
  ['Signed off by: "Grace Hopper" grace@example.org', { key: 'Signed-off-by', ...GRACE }],
  ['NAK-by: Grace Hopper (grace@example.org)', { key: 'Nacked-by', ...GRACE }],
  ['Acked-by: Grace Hopper <grace at example.org>', GRACE],
  ['Acked-by: Grace Hopper <grace@example.org<mailto:grace@example.org>>', GRACE],
  ['Acked-by: Grace Hopper\n<grace@example.org>', GRACE],
  ['Acked-by: Grace Hopper <[EMAIL PROTECTED]>', { ...GRACE, email: null }],
  ['Acked-by: Grace Hopper <[email\u00a0protected]>', { ...GRACE, email: null }],
  ['Acked-by: Grace Hopper <grace@xxxxxxxxxxx>', { ...GRACE, email: null }],
  ['Acked-by: Grace Hopper <gr...@example.org>', { ...GRACE, email: null }],
  ['Fixes: 1a2b3c4 ("port: add\na table")', { value: '1a2b3c4 ("port: add a table")' }],
])('reads %j', (text, trailer) => {
  expect(parseTrailers(text.split('\n'))).toMatchObject([trailer]);
});

test('a reply gives its own trailers, and none that it quotes or pastes', async () => {
  const { trailers } = await parse({
    subject: 'Re: [PATCH] port: rename',
    body: `> Signed-off-by: Quoted <quoted@example.org>

    Acked-by: Pasted <pasted@example.org>

 Reviewed-by: Grace Hopper <grace@example.org>

-----Original Message-----
Cc: Copied <copied@example.org>

Tested-by: Copied <copied@example.org>
`,
  });
  expect(trailers).toMatchObject([{ key: 'Reviewed-by', ...GRACE }]);
});

test.each([
  ['Ada Lovelace <ADA@example.org>', true],
  ['Lovelace, Ada <ada@work.example.org>', true],
  ['Grace Hopper <grace@example.org>', false],
])("a sign-off by %s counts as the author's: %s", async (signer, expected) => {
  expect((await parse({ body: patchBody(diff(), signer) })).patch.signedOffByAuthor).toBe(expected);
});

test('two hidden addresses are not one person', async () => {
  const { patch } = await parse({
    from: 'Ada Lovelace <[EMAIL PROTECTED]>',
    body: patchBody(diff(), 'Grace Hopper <[EMAIL PROTECTED]>'),
  });
  expect(patch).toMatchObject({ author: { name: 'Ada Lovelace', email: null }, signedOffByAuthor: false });
});

test.each([
  ['Grace Hopper grace@example.org.', GRACE],
  ['Grace Hopper grace@example.org#4.4', GRACE],
  ['Grace Hopper <mailto:grace@example.org>', GRACE],
  ['Grace Hopper <grace@example.org <http://example.org>>', GRACE],
  ['Grace Hopper <grace at example.org> # asked ada@example.org', GRACE],
  ['Grace\nHopper <grace@example.org>', GRACE],
  ['Grace Hopper <grace at laptop>', { ...GRACE, email: 'grace@laptop' }],
])('finds the person in %j', async (value, expected) => {
  expect((await parse({ body: `Acked-by: ${value}\n` })).trailers).toMatchObject([expected]);
});

test("a compiler's message is not a Cc trailer", async () => {
  expect((await parse({ body: 'cc: error: unknown option\n' })).trailers).toEqual([]);
});
