import type { Phrase } from './tree.ts';
import { foldAccents, wordsOf } from './words.ts';

/** Plain text with the spans to highlight, so that no client has to trust markup. */
export interface Snippet {
  text: string;
  highlights: { start: number; end: number }[];
}

const SNIPPET_LENGTH = 200;
const LEAD_LENGTH = 60;
const WORD =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{L}\p{N}\p{M}_])+/gu;

/** Marks where the phrases stand in a text. */
export function highlight(text: string, phrases: Phrase[]): Snippet {
  const words = [...text.matchAll(WORD)].map(({ 0: typed, index }) => {
    return { word: wordsOf(typed).join(''), start: index, end: index + typed.length };
  });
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

/** The passage around the first line that holds one of the phrases. */
export function findSnippet(lines: string[], phrases: Phrase[]): Snippet | null {
  const firstWords = phrases.map(({ words }) => words[0] ?? '');
  for (const [at, line] of lines.entries()) {
    const folded = foldAccents(line).toLowerCase();
    const hit = firstWords.map((word) => folded.indexOf(word)).find((index) => index >= 0);
    if (hit === undefined) continue;
    const start = hit > 2 * LEAD_LENGTH ? line.lastIndexOf(' ', hit - LEAD_LENGTH) + 1 || hit : 0;
    const passage = [line.slice(start, start + 2 * SNIPPET_LENGTH), ...lines.slice(at + 1, at + 3)];
    const snippet = highlight(clip(passage), phrases);
    if (snippet.highlights.length > 0) return snippet;
  }
  return null;
}

export function clip(lines: string[]): string {
  const text = lines
    .map((line) => line.slice(0, 2 * SNIPPET_LENGTH))
    .join(' ')
    .replace(/\s+/g, ' ')
    .trim();
  return text.length > SNIPPET_LENGTH ? `${text.slice(0, SNIPPET_LENGTH).replace(/ \S{0,20}$/, '')}…` : text;
}
