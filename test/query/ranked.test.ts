import fc from 'fast-check';
import { highlight, phraseFinder, termFinder } from '../../src/query/highlight.ts';
import { termsByLevel } from '../../src/query/levels.ts';
import { isValidQuery } from '../../src/query/parse.ts';
import { isPlainQuery, parseRankedQuery, toExactQuery } from '../../src/query/ranked-query.ts';
import { passageOf, toExcerpt } from '../../src/query/snippet.ts';
import { spelledWordsOf, termsOf } from '../../src/query/terms.ts';

const marked = ({ text, highlights }) => highlights.map(({ start, end }) => text.slice(start, end));
const typedTerms = (q) => parseRankedQuery(q, 0).terms.flatMap(({ term, exact }) => (exact ? term : []));
const textOf = (pieces) => fc.array(fc.constantFrom(...pieces), { maxLength: 14 }).map((all) => all.join(''));

test.each([
  ['Leaks', ['leak']],
  ['the', []],
  ['port_get_lanes', ['portgetlan', 'port', 'get', 'lane']],
  ['PortGetLanes', ['portgetlan', 'port', 'get', 'lane']],
  ['fanotify09', ['fanotify09', 'fanotifi']],
  ['ipv6', ['ipv6']],
  ['v5.4.21', ['5_4_21', '5_4']],
  ['C++', ['cxx']],
  ['0xffff8800', []],
])('%s has the terms %j', (word, terms) => {
  expect(termsOf(word)).toEqual(terms);
});

test("a mail's terms are those of its words, whatever mail came before", () => {
  const pieces = [' ', '.', '++', '+', '_', '-', '5', '14', 'v', 'Leak', 'ports', 'the', 'é', '漢', 'x'];
  const empty = { title: '', sender: '', places: '', code: '', isReply: false, isSecondary: false };
  fc.assert(
    fc.property(textOf(pieces), (prose) => {
      const expected = new Set(spelledWordsOf(prose).flatMap((word) => termsOf(word)));
      expect(new Set(termsByLevel({ ...empty, prose }).flat())).toEqual(expected);
    }),
    { seed: 1, numRuns: 3000 },
  );
  // Enough different words that the known ones are forgotten several times.
  for (let mail = 0; mail < 300; mail++) {
    const words = Array.from({ length: 800 }, (_, at) => `w${mail}q${at}`);
    expect(
      termsByLevel({ ...empty, prose: words.join(' ') })
        .flat()
        .join(' '),
    ).toBe(words.join(' '));
  }
});

test.each([
  ['cannot find -lnuma', ['cannot', 'find', 'lnuma']],
  ['gcc -O2', ['gcc', 'o2']],
  ['lane.c:98:4: FAIL: port is NOT up (see "log', ['lane', 'fail', 'port', 'not', 'up', 'see', 'log']],
  ['[  12.5] CPU: 3 PID: 77 at lane_up+0x14/0x90', ['laneup']],
  ['task:init state:D pid:1', ['task', 'init', 'state', 'pid']],
  ['mount("/dev/sda", "ext2") gave 0x81', ['mount', 'dev', 'sda', 'ext2', 'gave', '0x81']],
  ['leak OR race AND', ['leak', 'race']],
])('all of %j is plain words', (q, terms) => {
  expect(typedTerms(q)).toEqual(terms);
  expect(parseRankedQuery(q, 0).strict).toEqual({ type: 'and', parts: [] });
});

test.each([
  ['memory leaks', true],
  ['leak from:ada -file:lib/', true],
  ['open.c:4: this is NOT fine', true],
  ['from:ada', false],
  ['"use after free"', false],
  ['redir*', false],
  ['leak OR race', false],
])('%j goes to the discussions: %s', (q, expected) => {
  expect(isPlainQuery(q, 0)).toBe(expected);
});

test('any pasted text is a ranked query, and has an exact one', () => {
  expect(toExactQuery('cannot find -lnuma from:"Ada L"')).toBe('cannot find "-lnuma" from:"Ada L"');
  const pieces = [' ', ' ', '(', ')', '"', '-', 'NOT ', ' OR ', ' AND ', 'a', 'leak', ': ', '*', '[', 's:x '];
  fc.assert(
    fc.property(textOf(pieces), (text) => {
      const q = `${text} port`;
      parseRankedQuery(q, 0);
      expect([q, isValidQuery(toExactQuery(q))]).toEqual([q, true]);
    }),
    { seed: 2, numRuns: 5000 },
  );
});

test('highlights cover whole words as they are spelled, after accents too', () => {
  const find = termFinder(['leak', 'lane', 'cxx', '5_4', 'strass']);
  const text = 'Größe: Leaking in get_lanes(), not planes, with C++ on v5.4.21 in der Straße';
  expect(marked(highlight(text, find))).toEqual(['Leaking', 'get_lanes', 'C++', 'v5.4.21', 'Straße']);
  const inPhrase = phraseFinder([{ words: ['漢', '字'], prefix: false }]);
  expect(marked(highlight('é 😀 a漢字b', inPhrase))).toEqual(['漢字']);
});

test('a passage is the one with the most different matches', () => {
  const filler = 'Some words that say little. '.repeat(10);
  const passage = passageOf(toExcerpt(['A leak.', filler, 'The port leaks.']), termFinder(['leak', 'port']));
  expect(marked(passage)).toEqual(['port', 'leaks']);
});
