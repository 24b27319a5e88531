import { createPatch } from 'diff';
import fc from 'fast-check';
import { findDiffs } from '../../src/patch/diff/find-diffs.ts';
import { rowsOf } from '../../src/patch/diff/rows.ts';
import { widen } from '../../src/patch/diff/widen.ts';

const edits = fc.array(fc.constantFrom(...Array(12).fill(' '), '-', '+'), {
  minLength: 1,
  maxLength: 80,
  size: 'max',
});
const text = (lines) => lines.map((line) => `${line}\n`).join('');

test('a widened diff has its own rows in order, and the right line under each number, also where it has moved', () => {
  const property = fc.property(
    edits,
    fc.nat(9),
    fc.constantFrom(0, 2, 20, Infinity),
    (signs, moved, context) => {
      const without = (sign) => signs.flatMap((each, at) => (each === sign ? [] : `line ${at}`));
      fc.pre(without('+').length > 0 && signs.some((sign) => sign !== ' '));
      const [file] = findDiffs(createPatch('a.c', text(without('+')), text(without('-'))).split('\n'));
      const [before, after] = ['+', '-'].map((sign) => [...Array(moved).fill('above'), ...without(sign)]);
      const rows = widen(file, before, context);
      expect(rows.flatMap(({ at }) => at ?? [])).toEqual([...rowsOf(file).keys()]);
      for (const [side, lines] of [
        ['oldLine', before],
        ['newLine', after],
      ] as const) {
        const shown = rows.filter((row) => row[side] !== null);
        expect(shown.map((row) => row.text.slice(1))).toEqual(
          context === Infinity ? lines : shown.map((row) => lines[row[side] - 1]),
        );
        expect(shown.every((row, at) => at === 0 || row[side] > shown[at - 1][side])).toBe(true);
      }
    },
  );
  fc.assert(property, { seed: 25, numRuns: 200 });
});

test('a diff that is not of the file is not widened', () => {
  const [file] = findDiffs(createPatch('a.c', 'one\ntwo\n', 'one\n2\n').split('\n'));
  expect(widen(file, ['one', 'three'], 20)).toBeNull();
});
