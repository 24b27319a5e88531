import { greatest } from 'd3-array';
import { highlight, type Finder, type Snippet } from './highlight.ts';
import type { TextField } from './tree.ts';

const SNIPPET_LENGTH = 200;
/** A match far into a text is shown with about this many characters before it. */
const LEAD_LENGTH = 60;
/** Most mails say what they have to say in this many characters. */
const EXCERPT_LENGTH = 800;
const LINES_AFTER_MATCH = 2;
/** A passage starts at one of the first matches. */
const STARTS_TRIED = 12;
/** The fields that a snippet is taken from, in order of preference. */
export const SNIPPET_FIELDS: TextField[] = ['body', 'removed', 'added', 'func', 'context', 'quoted'];
const DIFF_FIELDS: Record<string, TextField | undefined> = {
  '+': 'added',
  '-': 'removed',
  ' ': 'context',
  '@': 'func',
};

function shortened(text: string, length: number): string {
  if (text.length <= length) return text;
  const space = text.lastIndexOf(' ', length);
  return `${text.slice(0, space > length - 20 ? space : length).toWellFormed()}…`;
}

/** The start of some lines, as one line. */
export function toExcerpt(lines: string[]): string {
  let text = '';
  for (const line of lines) {
    text += ` ${line.slice(0, 2 * EXCERPT_LENGTH).trim()}`;
    if (text.length > 2 * EXCERPT_LENGTH) break;
  }
  return shortened(text.replace(/\s{2,}|[^\S ]/g, ' ').trim(), EXCERPT_LENGTH);
}

/** The passage of an excerpt that has the most different matches, or else its start. */
export function passageOf(excerpt: string, find: Finder): Snippet {
  // The mark of a cut would make the text count as one with accents.
  const { highlights: spans } = highlight(excerpt.endsWith('…') ? excerpt.slice(0, -1) : excerpt, find);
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
  const text = shortened(excerpt.slice(from), SNIPPET_LENGTH);
  return {
    text,
    highlights: within(from, text.length).map(({ start, end }) => ({ start: start - from, end: end - from })),
  };
}

/**
 * Assigns each line to a field by its first character. Parsing the diffs of a page of results would take
 * longer than the search.
 */
function fieldsOf(lines: string[]): (TextField | undefined)[] {
  let inDiff = false;
  return lines.map((line) => {
    if (line[0] === '>') return 'quoted';
    if (line.startsWith('@@ -')) inDiff = true;
    else if (line === '-- ' || line.startsWith('diff ')) inDiff = false;
    return (inDiff && DIFF_FIELDS[line[0] ?? ' ']) || 'body';
  });
}

/** The passage around the first match in the most preferred field, or null. `finders` has one for each field to search. */
export function snippetOf(lines: string[], finders: Map<TextField, Finder>): Snippet | null {
  const fields = fieldsOf(lines);
  for (const [field, find] of finders) {
    for (let at = -1; (at = fields.indexOf(field, at + 1)) >= 0;) {
      const line = lines[at] ?? '';
      const [hit] = highlight(line, find).highlights;
      if (!hit) continue;
      const following = lines
        .slice(at + 1, at + 1 + LINES_AFTER_MATCH)
        .filter((_, offset) => fields[at + 1 + offset] === field);
      const start = hit.start > EXCERPT_LENGTH / 2 ? hit.start : 0;
      return passageOf(toExcerpt([line.slice(start), ...following]), find);
    }
  }
  return null;
}
