import { withinTextLimits } from '../../src/store/dialect/text-limits.ts';

const LIMITS = { characters: 20, differentWords: 5, pieceCharacters: 1 };

test('a text within the limits stays as it is', () => {
  const text = ['a title', 'one, two: one, two; one'];
  expect(withinTextLimits(text, { ...LIMITS, characters: 30 })).toEqual(text);
});

test('past the limit of characters, only new words are kept', () => {
  const text = [`${'one two '.repeat(100)}end`, 'a a'];
  expect(withinTextLimits(text, LIMITS)).toEqual(['one two one two end', 'a a']);
});

test('past the limit of words, the longest field is cut', () => {
  expect(withinTextLimits(['aa bb cc dd ee ff gg hh', 'a title'], LIMITS)).toEqual(['aa bb cc', 'a title']);
});
