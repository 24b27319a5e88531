import type { Phrase, TextField, TextTerm } from './tree.ts';
import { foldAccents, wordsOf } from './words.ts';

/** Plain text with the spans to highlight, so that no client has to trust markup. */
export interface Snippet {
  text: string;
  highlights: { start: number; end: number }[];
}

const SNIPPET_LENGTH = 200;
/** A match far into a line is shown with about this many characters before it. */
const LEAD_LENGTH = 60;
const LINES_AFTER_MATCH = 2;
const OPENING_LINES = 6;
const WORD =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{L}\p{N}\p{M}_])+/gu;
/** The fields that a snippet is taken from, in order of preference. */
const SNIPPET_FIELDS: TextField[] = ['body', 'removed', 'added', 'func', 'context', 'quoted'];
const DIFF_FIELDS: Record<string, TextField | undefined> = {
  '+': 'added',
  '-': 'removed',
  ' ': 'context',
  '@': 'func',
};

function wordsWithOffsets(text: string) {
  const isAscii = !/[^\0-\x7f…]/.test(text);
  const words: { word: string; start: number; end: number }[] = [];
  for (const { 0: typed, index } of isAscii ? text.toLowerCase().matchAll(/\w+/g) : text.matchAll(WORD))
    words.push({ word: isAscii ? typed : wordsOf(typed).join(''), start: index, end: index + typed.length });
  return words;
}

/** Returns roughly where the first word of one of the phrases occurs, or -1. It ignores word boundaries. */
function firstWordIndex(text: string, phrases: Phrase[]): number {
  const folded = foldAccents(text).toLowerCase();
  for (const { words } of phrases) {
    const index = folded.indexOf(words[0] ?? '');
    if (index >= 0) return index;
  }
  return -1;
}

/** Marks where the phrases occur in a text. */
export function highlight(text: string, phrases: Phrase[]): Snippet {
  const words = firstWordIndex(text, phrases) < 0 ? [] : wordsWithOffsets(text);
  const highlights: Snippet['highlights'] = [];
  for (let at = 0; at < words.length; at++) {
    const found = phrases.find(({ words: wanted, prefix }) =>
      wanted.every((word, offset) => {
        const actual = words[at + offset]?.word;
        return prefix && offset === wanted.length - 1 ? actual?.startsWith(word) : actual === word;
      }),
    );
    const [first, last] = [words[at], words[at + (found?.words.length ?? 1) - 1]];
    if (!found || !first || !last) continue;
    highlights.push({ start: first.start, end: last.end });
    at += found.words.length - 1;
  }
  return { text, highlights };
}

function clip(lines: string[]): string {
  const text = lines
    .map((line) => line.slice(0, 2 * SNIPPET_LENGTH))
    .join(' ')
    .replace(/\s+/g, ' ')
    .trim();
  return text.length > SNIPPET_LENGTH ? `${text.slice(0, SNIPPET_LENGTH).replace(/ \S{0,20}$/, '')}…` : text;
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

/** Whether a term searches a field that snippets are taken from. */
export function isInSnippets({ fields }: TextTerm): boolean {
  return fields.some((field) => SNIPPET_FIELDS.includes(field));
}

/** Returns the passage around the first match in the most preferred field, or else the start of the mail. */
export function snippetOf(lines: string[], terms: TextTerm[]): Snippet {
  const fields = fieldsOf(lines);
  const anyWord = new RegExp([...terms.map(({ words }) => words[0]), '[^\\0-\\x7f]'].join('|'), 'i');
  for (const field of SNIPPET_FIELDS) {
    const phrases = terms.filter((term) => term.fields.includes(field));
    for (let at = -1; phrases.length > 0 && (at = fields.indexOf(field, at + 1)) >= 0;) {
      const line = lines[at] ?? '';
      const hit = anyWord.test(line) ? firstWordIndex(line, phrases) : -1;
      if (hit < 0) continue;
      const start = hit > 2 * LEAD_LENGTH ? line.lastIndexOf(' ', hit - LEAD_LENGTH) + 1 || hit : 0;
      const following = lines
        .slice(at + 1, at + 1 + LINES_AFTER_MATCH)
        .filter((_, offset) => fields[at + 1 + offset] === field);
      const snippet = highlight(clip([line.slice(start), ...following]), phrases);
      if (snippet.highlights.length > 0) return snippet;
    }
  }
  const opening: string[] = [];
  for (let at = -1; opening.length < OPENING_LINES && (at = fields.indexOf('body', at + 1)) >= 0;) {
    const line = lines[at] ?? '';
    if (/^(?:diff |Index: )/.test(line)) break;
    if (!/^\s*$|^From: |(?:wrote|writes):\s*$/.test(line)) opening.push(line);
  }
  return { text: clip(opening), highlights: [] };
}
