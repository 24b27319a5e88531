import fc from 'fast-check';
import { MONTHS, parseZonedDate } from '../../src/mail/date.ts';

const digits = (length, min, max) => fc.integer({ min, max }).map((n) => String(n).padStart(length, '0'));

test('a date in the standard form is read as it is with loose spacing', () => {
  const words = fc.tuple(
    fc.constantFrom('', 'Mon,', 'mar,'),
    digits(1, 0, 32),
    fc.constantFrom(...MONTHS),
    digits(4, 1965, 2100),
    fc.tuple(digits(2, 0, 24), digits(2, 0, 60), digits(2, 0, 61)).map((time) => time.join(':')),
    fc.tuple(fc.constantFrom('+', '-'), digits(2, 0, 16), digits(2, 0, 99)).map((zone) => zone.join('')),
    fc.constantFrom('', '(PDT)'),
  );
  fc.assert(
    fc.property(words, (each) => {
      expect(parseZonedDate(each.join(' ').trim())).toEqual(parseZonedDate(each.join('   ')));
    }),
    { seed: 1, numRuns: 1000 },
  );
});
