import fc from 'fast-check';
import { FIELDS } from '../../src/query/fields.ts';
import { MAX_QUERY_BYTES, MAX_QUERY_DEPTH, parseQuery } from '../../src/query/parse.ts';
import { highlight, phraseFinder } from '../../src/query/highlight.ts';
import { QueryError } from '../../src/query/tree.ts';

const NOW = Date.UTC(2020, 5, 15, 12);
const parse = (text) => parseQuery(text, NOW);

function refusal(text) {
  try {
    parse(text);
  } catch (error) {
    if (error instanceof QueryError) return error;
    throw error;
  }
  return null;
}

test('NOT binds tighter than AND, and AND than OR', () => {
  expect(parse('a OR NOT b c')).toEqual(parse('a OR ((NOT b) AND c)'));
  expect(parse('-b')).toEqual(parse('NOT b'));
});

test('a prefix applies to every term in a group', () => {
  expect(parse('s:(leak OR race)')).toEqual(parse('subject:leak OR subject:race'));
});

test.each([
  'opensm: fix [foo] (bar)',
  '[PATCH v2 1/3] net: free(a, b) once',
  'Re: IB/core: use -EINVAL',
  'https://example.org/a?b=c',
  'std::vector<int>',
])('pasted text is not a syntax error: %s', (text) => {
  expect(refusal(text)).toBeNull();
});

test.each([
  ['[PATCH -next] port: remove a variable', 'patch next port remove a variable'],
  ['Re: port: do NOT free it ;-)', 're port do not free it'],
  ['port: support -v (see the 19" rack', 'port support v see the 19 rack'],
  ['return -EINVAL', 'return einval'],
  ['x = -1;', 'x 1'],
  ['fix -Wtype-limits', 'fix "wtype limits"'],
])('a minus or NOT in a pasted subject or in code is plain text: %s', (text, words) => {
  expect(parse(text)).toEqual(parse(words));
});

test('a pasted subject can be narrowed by prefixes', () => {
  expect(parse('port: fix -from:ada NOT is:reply')).toEqual(parse('port fix NOT from:ada -is:reply'));
});

test.each([
  ['after:2019-03-01T10:20:30.000Z', Date.UTC(2019, 2, 1, 10, 20, 30), null],
  ['after:2019-03-01T10:20:30+02:00', Date.UTC(2019, 2, 1, 8, 20, 30), null],
  ['after:"2019-03-01 10:20:30 -0130"', Date.UTC(2019, 2, 1, 11, 50, 30), null],
  ['d:20190301..20190302', Date.UTC(2019, 2, 1), Date.UTC(2019, 2, 3)],
  ['d:2019-03', Date.UTC(2019, 2), Date.UTC(2019, 3)],
  ['d:..2019', null, Date.UTC(2020, 0)],
  ['dt:20190301102030..', Date.UTC(2019, 2, 1, 10, 20, 30), null],
  ['d:2.weeks.ago..', NOW - 14 * 86_400_000, null],
  ['before:2019-03-01', null, Date.UTC(2019, 2, 1)],
])('%s is a range of time', (text, from, to) => {
  expect(parse(text)).toEqual({ type: 'range', field: 'date', from, to });
});

test.each([
  ['leak "open', 5, /never closed/],
  ['a (b', 2, /never closed/],
  ['a) b', 1, /no matching "\("/],
  ['a OR', 2, /must follow "OR"/],
  ['x d:2019-13-01', 4, /expected a date .*, got "2019-13-01"/],
  ['d:2019-03..2019-01', 2, /ends before it starts/],
  ['is:green', 3, /expected one of patch, .*, got "green"/],
  ['version:two', 8, /expected a version .*, got "two"/],
])('%s is refused with its position and reason', (text, position, reason) => {
  expect(refusal(text)).toMatchObject({ position, reason: expect.stringMatching(reason) });
});

test('length and depth have limits', () => {
  expect(refusal('a'.repeat(MAX_QUERY_BYTES + 1)).reason).toMatch(/longer than 16 KB/);
  const nested = (depth) => `${'('.repeat(depth)}a${')'.repeat(depth)}`;
  expect(refusal(nested(MAX_QUERY_DEPTH))).toBeNull();
  expect(refusal(nested(5000)).reason).toMatch(/nests deeper/);
  expect(refusal('NOT '.repeat(3000) + 'a').reason).toMatch(/nests deeper/);
});

test('any text either parses or is refused at a position inside it', () => {
  const piece = fc.oneof(
    fc.constantFrom('(', ')', '"', '-', '*', ' ', ' OR ', ' AND ', 'NOT ', '..'),
    fc.constantFrom(...FIELDS.keys()).map((name) => `${name}:`),
    fc.string({ unit: 'binary', maxLength: 4 }),
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 12 }), (pieces) => {
      const text = pieces.join('');
      expect(refusal(text)?.position ?? 0).toBeLessThanOrEqual(text.length);
    }),
    { seed: 4, numRuns: 2000 },
  );
});

test('a highlight covers the phrase as the mail spells it', () => {
  const { text, highlights } = highlight(
    'Thanks, José: port->State is stale',
    phraseFinder([
      { words: ['jose'], prefix: false },
      { words: ['port', 'sta'], prefix: true },
    ]),
  );
  expect(highlights.map(({ start, end }) => text.slice(start, end))).toEqual(['José', 'port->State']);
});

test('only a few words may have one or two characters before a star', () => {
  const anyOf = (term, count) => Array(count).fill(term).join(' OR ');
  expect(refusal(anyOf('a*', 8))).toBeNull();
  expect(refusal(anyOf('a*', 132))).toMatchObject({ position: 48, reason: expect.stringMatching(/than 8/) });
  for (const text of [anyOf('NOT s:ab*', 9), anyOf('"the a"*', 9), `file:${'a*'.repeat(9)}`])
    expect(refusal(text).reason).toMatch(/more than 8 words/);
  expect(refusal(anyOf('abc* dfblob:1a2b3c4 s:"a b"', 100))).toBeNull();
});
