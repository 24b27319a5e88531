import { createPatch } from 'diff';
import fc from 'fast-check';
import { sourceFinder } from '../../src/git/blame/source.ts';
import { findDiffs } from '../../src/patch/diff/find-diffs.ts';

const statement = (at) => `handle_the_request_number_${at}(of_this_port_${at}, with_these_flags_${at});`;
const text = (lines) => lines.map((line) => `${line}\n`).join('');

test('a line that was shuffled or indented leads to its old place, and a new or changed one to none', () => {
  const numbers = [...Array(12).keys()];
  const fates = fc.array(fc.constantFrom('kept', 'indented', 'changed'), { minLength: 12, maxLength: 12 });
  const property = fc.property(fc.shuffledSubarray(numbers, { minLength: 1 }), fates, (order, fate) => {
    const after = order.map(
      (at) =>
        ({
          kept: statement(at),
          indented: `\t${statement(at)}`,
          changed: statement(at).replace('flags', 'bits'),
        })[fate[at]],
    );
    const files = findDiffs(createPatch('a.c', text(numbers.map(statement)), text(after)).split('\n'));
    const added = files.flatMap(({ hunks }) => hunks.flatMap(({ lines }) => lines));
    const find = sourceFinder(files);
    order.forEach((at, line) => {
      const isAdded = added.includes(`+${after[line]}`);
      expect(find('a.c', line + 1)?.line).toBe(isAdded && fate[at] !== 'changed' ? at + 1 : undefined);
    });
  });
  fc.assert(property, { seed: 26, numRuns: 200 });
});

test('a brace in rewritten code is new', () => {
  const files = findDiffs(
    createPatch('a.c', 'if (a) {\n  one();\n  }\n', 'while (b) {\n\ttwo();\n}\n').split('\n'),
  );
  expect(sourceFinder(files)('a.c', 3)).toBeNull();
});
