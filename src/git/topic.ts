import { normaliseTitle } from '../patch/similarity.ts';

const STOCK_WORDS = new Set(
  `a an the to of in on for and or with from by is be as at it if when not no
  add fix use using new remove update test tests`.split(/\s+/),
);
const MAX_TOPIC_WORDS = 20;

/** The words of a title that say what a patch does. Its prefixes and the names of its files only say where. */
export function topicOf(title: string, paths: string[]): string[] {
  const wordsOf = (text: string) => normaliseTitle(text).split(' ');
  const places = new Set(paths.flatMap(wordsOf));
  const words = wordsOf(title.replace(/^(?:[^\s:]+:\s*)+/, ''));
  return [...new Set(words)]
    .filter((word) => word.length > 1 && !STOCK_WORDS.has(word) && !places.has(word))
    .slice(0, MAX_TOPIC_WORDS);
}
