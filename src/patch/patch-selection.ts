// The words with which reviewers name patches of a series, such as "the first two patches" or "1-4, 10 and 15".

/** A position. A negative one counts from the end, and `this` is the patch that the reply answers. */
export type Position = number | 'this';
export type Range = [from: Position, to: Position];

export interface Selection {
  ranges: Range[];
  /** The words fit only a series of this many patches, as "both" does. */
  total?: number;
}

export const ALL_PATCHES: Range = [1, -1];

const COUNTS = 'one two three four five six seven eight nine ten eleven twelve'.split(' ');
const ORDINALS = 'first second third fourth fifth sixth seventh eighth ninth tenth'.split(' ');
const COUNT = `\\d{1,3}|${COUNTS.join('|')}`;
const NOUN = '(?:patch(?:es)?|commits?|ones?)';
const SERIES = '(?:(?:patch[- ]?)?series|patch[- ]?sets?)';
const NUMBER = '#?(\\d{1,3})(?:/\\d{1,3})?(?![\\w/]|\\.\\d)';

const toCount = (word = 'one') => COUNTS.indexOf(word) + 1 || Number(word);
const only = (position: Position): Selection => ({ ranges: [[position, position]] });
const all = (total?: number): Selection => ({ ranges: [ALL_PATCHES], ...(total && { total }) });

type Reader = (...groups: (string | undefined)[]) => Selection;

/** Each phrase with its meaning. The first that fits is taken. */
const PHRASES = (
  [
    [`(?:all )?(?:${NOUN} )?up to (?:here|this ${NOUN})`, () => ({ ranges: [[1, 'this']] })],
    [
      `(?:all )?(?:${NOUN} )?up to (?:and including )?(?:patch )?${NUMBER}`,
      (to) => ({ ranges: [[1, Number(to)]] }),
    ],
    [`(?:(?:this|your) )?(?:(?:whole|entire|full|complete) )?${SERIES}(?: as a whole)?`, () => all()],
    [
      `(?:this )?(?:whole|entire|full|complete) (?:set|lot)|this set|set(?=$|[:.,])|everything|(?:these )?patches(?=:?$)`,
      () => all(),
    ],
    [
      `(?:all|every|each)(?: of)?(?: the| these| them)?(?: (${COUNT}))?(?: ${NOUN})?`,
      (count) => all(count ? toCount(count) : undefined),
    ],
    [`both(?: of)?(?: the| these| them)?(?: ${NOUN})?(?! #?\\d| ${NOUN})`, () => all(2)],
    [`(?:these )?(${COUNT}) (?:patches|commits)`, (count) => all(toCount(count))],
    [`first(?: (${COUNT}))?(?: ${NOUN})?`, (count) => ({ ranges: [[1, toCount(count)]] })],
    [`(?:last|final)(?: (${COUNT}))?(?: ${NOUN})?`, (count) => ({ ranges: [[-toCount(count), -1]] })],
    [`(${ORDINALS.join('|')})(?: ${NOUN})?`, (word = '') => only(ORDINALS.indexOf(word) + 1)],
    [`(\\d{1,3})(?:st|nd|rd|th)(?: ${NOUN})?`, (number) => only(Number(number))],
    [`this(?: ${NOUN})?`, () => only('this')],
    [
      `(?:${NOUN}:? ?)?(\\d{1,3}(?:/\\d{1,3}){2,})`,
      (list = '') => ({ ranges: list.split('/').flatMap((each) => only(Number(each)).ranges) }),
    ],
    [
      `(?:both )?(?:${NOUN}:? ?)?${NUMBER}(?: ?(?:[-–~]|\\.{2,3}|to|through|thru) ?(?:patch )?${NUMBER})?`,
      (from, to) => ({ ranges: [[Number(from), Number(to ?? from)]] }),
    ],
    [`patch(?:es)? (${COUNT})`, (word) => only(toCount(word))],
  ] satisfies [string, Reader][]
).map(([phrase, read]): [RegExp, Reader] => [
  new RegExp(
    `^(?:only )?(?:the )?(?:${phrase})(?: (?:in|of) (?:the |this |your )?(?:${SERIES}|set))?(?![\\w'])`,
  ),
  read,
]);
const SEPARATOR = /^(?:,? (?:and|plus) | ?[,&+] ?| (?=#?\d))/;

function readPhrase(text: string): { selection: Selection; rest: string } | undefined {
  for (const [phrase, read] of PHRASES) {
    const found = phrase.exec(text);
    if (found) return { selection: read(...found.slice(1)), rest: text.slice(found[0].length) };
  }
  return undefined;
}

export function isWholeSeries({ ranges }: Selection): boolean {
  return ranges.some(([from, to]) => from === 1 && to === -1);
}

/** Reads the patches that are named at the start of a text in lower case, and returns the text after them too. */
export function readSelection(text: string): { selection: Selection; rest: string } | undefined {
  const found = readPhrase(text);
  while (found && !isWholeSeries(found.selection)) {
    const separator = SEPARATOR.exec(found.rest);
    const next = separator && readPhrase(found.rest.slice(separator[0].length));
    // In "for patch 2, this looks good", the list has ended.
    if (!next || isWholeSeries(next.selection) || found.rest.startsWith(', this')) break;
    found.selection.ranges.push(...next.selection.ranges);
    found.rest = next.rest;
  }
  return found;
}
