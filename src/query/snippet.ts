import { greatest } from 'd3-array';
import { highlight, type Finder, type Snippet } from './highlight.ts';
import type { TextField } from './tree.ts';

const SNIPPET_LENGTH = 200;
/** A match far into a text is shown with about this many characters before it. */
const LEAD_LENGTH = 60;
/** Most mails say what they have to say in this many characters. */
const EXCERPT_LENGTH = 800;
const LONG_WORD = 20;
const LINES_AFTER_MATCH = 2;
/** A passage starts at one of the first matches. */
const STARTS_TRIED = 12;
const MATCHES_TRIED = 100;
/** The fields that a snippet is taken from, in order of preference. */
export const SNIPPET_FIELDS: TextField[] = ['body', 'removed', 'added', 'func', 'context', 'quoted'];
const DIFF_FIELDS: Record<string, TextField | undefined> = {
  '+': 'added',
  '-': 'removed',
  ' ': 'context',
  '@': 'func',
};

function cutBetweenWords(text: string, length: number): string {
  if (text.length <= length) return text;
  const space = text.lastIndexOf(' ', length);
  return text.slice(0, space > length - LONG_WORD ? space : length).toWellFormed();
}

/** An excerpt that is nearly as long as one can be was probably cut when it was made. */
export const isCut = (excerpt: string) => excerpt.length > EXCERPT_LENGTH - LONG_WORD;

function shortened(text: string, from: number): string {
  const part = cutBetweenWords(text.slice(from), SNIPPET_LENGTH);
  return from + part.length < text.length || isCut(text) ? `${part}…` : part;
}

/** The start of some lines, as one line. */
export function toExcerpt(lines: string[]): string {
  let text = '';
  for (const line of lines) {
    text += ` ${line.slice(0, 2 * EXCERPT_LENGTH).trim()}`;
    if (text.length > 2 * EXCERPT_LENGTH) break;
  }
  return cutBetweenWords(text.replace(/\s{2,}|[^\S ]/g, ' ').trim(), EXCERPT_LENGTH);
}

/** The passage of an excerpt that has the most different matches, or else its start. */
export function passageOf(excerpt: string, find: Finder | undefined): Snippet {
  if (!find) return { text: shortened(excerpt, 0), highlights: [] };
  const { highlights: spans } = highlight(excerpt, find);
  const within = (from: number, length: number) =>
    spans.filter(({ start, end }) => start >= from && end <= from + length);
  const starts = spans
    .slice(0, STARTS_TRIED)
    .map(({ start }) => (start > 2 * LEAD_LENGTH ? excerpt.lastIndexOf(' ', start - LEAD_LENGTH) + 1 : 0))
    .map((from, at) => ((spans[at]?.start ?? 0) - from > 2 * LEAD_LENGTH ? (spans[at]?.start ?? 0) : from));
  const variety = (from: number) =>
    new Set(within(from, SNIPPET_LENGTH).map(({ start, end }) => excerpt.slice(start, end).toLowerCase()))
      .size;
  const from = (starts.length > 1 ? greatest(new Set(starts), variety) : starts[0]) ?? 0;
  const text = shortened(excerpt, from);
  return {
    text,
    highlights: within(from, text.length).map(({ start, end }) => ({ start: start - from, end: end - from })),
  };
}

/**
 * Gives a function that tells the field of the line at an offset by its first character. Parsing the diffs of a page of
 * results would take longer than the search.
 */
function fieldFinder(text: string): (start: number) => TextField {
  let borders: RegExpExecArray[] | undefined;
  return (start) => {
    const mark = text.charAt(start);
    if (mark === '>') return 'quoted';
    const field = DIFF_FIELDS[mark];
    if (!field) return 'body';
    borders ??= [...text.matchAll(/\n(?:@@ -|-- \n|diff )/g)];
    return borders.findLast(({ index }) => index < start)?.[0] === '\n@@ -' ? field : 'body';
  };
}

/** The passage around the first match in the most preferred field, or null. `finders` has one for each field to search. */
export function snippetOf(lines: string[], finders: Map<TextField, Finder>): Snippet | null {
  const text = `\n${lines.join('\n')}\n`;
  const fieldAt = fieldFinder(text);
  const placesOf = (find: Finder) =>
    highlight(text, find)
      .highlights.slice(0, MATCHES_TRIED)
      .map(({ start }) => {
        const line = text.lastIndexOf('\n', start) + 1;
        return { field: fieldAt(line), from: start - line > EXCERPT_LENGTH / 2 ? start : line };
      });
  const places = new Map([...new Set(finders.values())].map((find) => [find, placesOf(find)]));
  for (const [field, find] of finders) {
    const from = places.get(find)?.find((place) => place.field === field)?.from;
    if (from === undefined) continue;
    const [line = '', ...next] = text.slice(from, from + EXCERPT_LENGTH).split('\n', 1 + LINES_AFTER_MATCH);
    const isAlike = (other: string) => (field === 'body' ? other[0] !== '>' : other[0] === line[0]);
    return passageOf(toExcerpt([line, ...next.filter(isAlike)]), find);
  }
  return null;
}
