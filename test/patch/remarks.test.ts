import fc from 'fast-check';
import { findDiffs } from '../../src/patch/diff/find-diffs.ts';
import { rowsOf } from '../../src/patch/diff/rows.ts';
import { MAX_REMARKS, placeRemarks } from '../../src/patch/remarks/place.ts';

const newFile = (path, lines) => [
  `diff --git a/${path} b/${path}`,
  'new file mode 100644',
  '--- /dev/null',
  `+++ b/${path}`,
  `@@ -0,0 +1,${lines.length} @@`,
  ...lines.map((line) => `+${line}`),
];
const code = (name) => [`int ${name}(void)`, '{', '\treturn reset(port, LONG_TIMEOUT);', '}'];
const PATCH = [
  'Reset the port.',
  '---',
  ...newFile('a.c', [...code('one'), ...code('two')]),
  ...newFile('b.c', code('one')),
];

/** Each reply answers the one before it. */
function place(bodies, lines = PATCH) {
  const files = findDiffs(lines);
  const replies = bodies.map((body, at) => ({
    messageId: `${at}`,
    parent: `${at - 1}`,
    lines: body.split('\n'),
  }));
  return placeRemarks([{ lines, files }], replies).map(({ place: at, answers, lines: text }) =>
    [
      text.join(' '),
      at ? `${files[at.file].path}:${rowsOf(files[at.file])[at.row]?.newLine ?? 'header'}` : 'nowhere',
      ...(answers ? [`answers ${answers.lines[0]}`] : []),
    ].join(' | '),
  );
}

test.each([
  ['the lines above tell equal lines apart', '> +int two(void)\n> +{\n\nWhy?', ['Why? | a.c:6']],
  ['a file header tells equal files apart', '> +++ b/b.c\n[...]\n> +int one(void)\nWhy?', ['Why? | b.c:1']],
  ['a quote goes on after a remark', '> +int two(void)\nA\n> +{\nB', ['A | a.c:5', 'B | a.c:6']],
  ['a wrapped quote', '> +{\n> + return reset(port,\n> LONG_TIMEOUT);\n\nWhy?', ['Why? | a.c:3']],
  [
    'a wrapped quote without a mark',
    '> +{\n> +\u00a0return reset(port,\nLONG_TIMEOUT);\nWhy?',
    ['Why? | a.c:3'],
  ],
  ['a quoted header', '> +++ b/b.c\nRename it.', ['Rename it. | b.c:header']],
  ['the commit message', 'Hi\n> Reset the port.\nWhy?', ['Hi | nowhere', 'Why? | nowhere']],
  ['a brace alone', '> +}\nWhy?', ['Why? | nowhere']],
  ['a line that the patch lacks', '> +int two(void)\n> +int three;\nWhy?', ['Why? | nowhere']],
  ['a closing', '> +int two(void)\nWhy?\n\nKind regards,\nBo\n-- \nExample Ltd', ['Why? | a.c:5']],
  ['a trailer alone', '> +int two(void)\n\nAcked-by: Bo <bo@example.org>\n\nThanks,\nBo', []],
])('%s', (_, body, expected) => {
  expect(place([body])).toEqual(expected);
});

test('an answer follows its remark, even without the diff', () => {
  expect(
    place([
      '> +int two(void)\nThis should be static.',
      '> This should be\n> static.\nIt is used in b.c.\n>> +int two(void)\n>> +{\nAnd this?',
      '> It is used in b.c.\nFine.',
    ]),
  ).toEqual([
    'This should be static. | a.c:5',
    'It is used in b.c. | a.c:5 | answers This should be static.',
    'And this? | a.c:6',
    'Fine. | a.c:5 | answers It is used in b.c.',
  ]);
});

test('a remark in a full quote stands under the line above it, however often lines repeat', () => {
  const lines = fc.array(fc.constantFrom('{', '}', '', '\tbreak;'), { minLength: 2, maxLength: 25 });
  fc.assert(
    fc.property(lines, fc.nat(), (content, pick) => {
      const patch = newFile('a.c', content);
      const number = (pick % content.length) + 1;
      const quote = patch.slice(0, 5 + number).map((line) => `> ${line}`);
      expect(place([`${quote.join('\n')}\nWhy?`], patch)).toEqual([`Why? | a.c:${number}`]);
    }),
    { seed: 1, numRuns: 100 },
  );
});

test('remarks past the limit stay in the thread', () => {
  expect(place(['> +int two(void)\nWhy?\n'.repeat(MAX_REMARKS + 5)])).toHaveLength(MAX_REMARKS);
});
