// A term is what the ranked search keeps of a word: its stem, and the stems of its parts.
import { stem } from 'porter2';
import { foldAccents } from './words.ts';

const STOP_WORDS = new Set(
  `a about also am an and any are aren as at be because been being but by can could did didn do does doesn doing don for
  from had has have having he hello her here hi him his how i if in into is isn it its just ll me my of on or our please re
  regards s she should so some such t than thank thanks that the their them then there these they this those to us ve very
  was wasn we were what when where which while who whom why will with would you your`.split(/\s+/),
);
const MAX_WORD_LENGTH = 64;
/** A version such as v5.4.21 is one word, and the pluses of C++ belong to the name. */
const WORD = /v?\d+(?:\.\d+)+|[\w\u0080-\uffff]+(?:\+\+)?/g;
/** Hashes and addresses would fill the index, and the exact one has them. */
const HEX = /^(?=.*\d)(?:0x)?[0-9a-f]{8,}$/i;
/** Parts end at an underscore, before a capital in camel case, and before the number in `fanotify09` but not in `ipv6`. */
const BETWEEN_PARTS = /_+|(?<=[a-z]{2})(?=[A-Z][a-z])/;
const NUMBERED = /^(?:([a-z]{4,})\d+|([a-z]{3})\d\d+)$/i;

/** The words of a text, with their case, which shows where an identifier's parts begin. */
export function spelledWordsOf(text: string): string[] {
  return foldAccents(text).match(WORD) ?? [];
}

export const isNumber = (word: string) => /^\d+$/.test(word);

/** Words that are run together as in an identifier give one term: `perf event open`, `perf_event_open` or `PerfEventOpen`. */
export function wholeTermOf(word: string): string {
  const letters = word.toLowerCase().replace(/[_.]/g, '');
  return isNumber(letters.slice(-1)) ? letters : stem(letters.replaceAll('+', 'x'));
}

/** A lone letter or digit says as little. */
export function isStopWord(word: string): boolean {
  return STOP_WORDS.has(word.toLowerCase()) || /^_*\w?_*$/.test(word);
}

/** A version has the one that it is a release of as its part. */
function termsOfVersion(word: string): string[] {
  const numbers = word.replace('v', '').split('.');
  return [...new Set([numbers.join('_'), numbers.slice(0, 2).join('_')])];
}

function partsOf(word: string): string[] {
  const parts = word.split(BETWEEN_PARTS);
  if (parts.length > 1) return parts.filter((part) => !isNumber(part));
  const [, long, short] = NUMBERED.exec(word) ?? [];
  return (long ?? short) ? [long ?? short ?? ''] : [];
}

/** The term of a whole word, and then those of its parts. A stop word has none. */
export function termsOf(word: string, termsOfPart: (part: string) => string[] = termsOf): string[] {
  if (word.length > MAX_WORD_LENGTH || isStopWord(word)) return [];
  if (/^[A-Z]?[a-z]+$/.test(word)) return [stem(word.toLowerCase())];
  if (HEX.test(word)) return [];
  if (word.includes('.')) return termsOfVersion(word);
  if (isNumber(word)) return [word];
  const terms = [wholeTermOf(word)];
  for (const part of partsOf(word))
    for (const term of termsOfPart(part)) if (!terms.includes(term)) terms.push(term);
  return terms;
}
