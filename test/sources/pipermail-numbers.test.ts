import fc from 'fast-check';
import { readDatePage } from '../../src/sources/pipermail/date-page.ts';
import { matchNumbers, toSlot } from '../../src/sources/pipermail/numbers.ts';
import { datePage } from '../support/pipermail-site.ts';

const slot = (id, subject, from = 'ada at example.org (Ada)') =>
  toSlot(Buffer.from(`From: ${from}\nSubject: ${subject}\nMessage-ID: <${id}>\n\n`));
const match = (page, slots) => Object.fromEntries(matchNumbers(readDatePage(Buffer.from(page)), slots));

test('mails of one subject and author go by number, and not by their order on the page', () => {
  const page = datePage([9, 'a'], [7, 'a'], [8, 'a']);
  expect(match(page, [slot('x', 'a'), slot('y', 'Re: a'), slot('z', 'a')])).toEqual({
    7: 'x',
    8: 'y',
    9: 'z',
  });
});

test('another subject or author gets no number', () => {
  const page = datePage([1, 'a'], [2, 'b', 'Bob'], [3, 'c']);
  expect(match(page, [slot('x', 'a'), slot('y', 'b'), slot('z', 'd')])).toEqual({ 1: 'x' });
});

test('a mail that is not at hand keeps its place, and casts doubt where it has no entry', () => {
  expect(match(datePage([1, 'a'], [2, 'a']), [undefined, slot('y', 'a')])).toEqual({ 2: 'y' });
  expect(match(datePage([1, 'a']), [undefined, slot('y', 'a')])).toEqual({});
});

test('entities, charsets, folding and spelled addresses do not matter', () => {
  const page = `<meta charset="iso-8859-2">${datePage([1, 'a &lt;b&gt;\tc at d.org', '\xa3ukasz &#26446;'], [2, 'e', 'ada at example.org'])}`;
  const slots = [
    slot('x', 'a <b>\n c@d.org', 'l at example.org (=?utf-8?q?=C5=81ukasz_=E6=9D=8E?=)'),
    slot('y', 'e', 'ada at example.org (ada at example.org)'),
  ];
  expect([...matchNumbers(readDatePage(Buffer.from(page, 'latin1')), slots).values()]).toEqual(['x', 'y']);
});

test('no number is wrong, whatever one side lacks, and none is lacking if both are whole', () => {
  const mails = fc.array(fc.tuple(fc.constantFrom(...'abcdefgh'.split('')), fc.nat(4)), {
    maxLength: 40,
    size: 'max',
  });
  fc.assert(
    fc.property(mails, fc.constantFrom('page', 'file', 'archive', 'none'), (all, side) => {
      const lacks = (where, at) => side === where && all[at][1] === 0;
      const entries = all.flatMap(([subject], at) => (lacks('page', at) ? [] : [[at, subject]]));
      const slots = all.flatMap(([subject], at) =>
        lacks('file', at) ? [] : [lacks('archive', at) ? undefined : slot(at, subject)],
      );
      const found = match(datePage(...entries.reverse()), slots);
      expect(Object.values(found)).toEqual(Object.keys(found));
      const least = ['none', 'archive'].includes(side) ? slots.filter(Boolean).length : 0;
      expect(Object.keys(found).length).toBeGreaterThanOrEqual(least);
    }),
    { seed: 1, numRuns: 400 },
  );
});
