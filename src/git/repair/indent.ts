// Guesses the white space of added lines, from the lines that they replace and from the code above.
import { visibleAscii } from './model.ts';

const TAB_WIDTH = 8;
const MAX_LINES_ABOVE = 200;
/** A longer line is left as it was mailed, which bounds the work. */
const MAX_LINE_LENGTH = 1000;
/** A removed line serves as the model for an added one from this score up. Equal words score 1. */
const MIN_MODEL_SCORE = 0.6;
/** The line that stood in the same place is the likeliest model. */
const COUNTERPART_BONUS = 0.25;
/** The line above lends its gaps when it has this share of the words, as in a table of definitions. */
const MIN_LINE_ABOVE_SIMILARITY = 0.5;
const CONTROL = /^(?:\} )?(?:if|else|for|while|do)\b/;
const LABEL = /^(?:case .*|default|\w+):$/;

const indentOf = (line: string) => /^[ \t]*/.exec(line)?.[0] ?? '';
const wordsOf = (line: string) => line.match(/\w+|[^\w\s]/g) ?? [];
/** Blanks out strings and comments, whose brackets do not count. */
const codeOf = (line: string) =>
  /^\s*\*[ /]|^\s*\*$/.test(line)
    ? ''
    : line.replace(/"(?:\\.|[^"\\])*"?|'\\?.'|\/\*.*?(?:\*\/|$)|\/\/.*/g, (text) => ' '.repeat(text.length));

function columnAfter(text: string): number {
  let column = 0;
  for (const character of text) column += character === '\t' ? TAB_WIDTH - (column % TAB_WIDTH) : 1;
  return column;
}

function wordSimilarity(a: string[], b: string[]): number {
  const inB = new Set(b);
  return (2 * a.filter((word) => inB.has(word)).length) / (a.length + b.length || 1);
}

/** Walks up to the bracket that is still open at the end of line `last`. */
function findOpener(above: string[], last: number, open: string, close: string) {
  let depth = 0;
  for (let at = last; at >= Math.max(0, last - MAX_LINES_ABOVE); at--) {
    const code = codeOf(above[at] ?? '');
    if (open === '(' && /[;{}]\s*$/.test(code) && !/^\s*for\b/.test(code)) break;
    for (let index = code.length - 1; index >= 0; index--) {
      if (code[index] === close) depth++;
      else if (code[index] === open && depth-- === 0) return { at, index };
    }
  }
  return null;
}

function previousCode(above: string[], before: number): number {
  let at = before - 1;
  while (at >= Math.max(0, before - MAX_LINES_ABOVE) && /^\s*$|^#/.test(codeOf(above[at] ?? ''))) at--;
  return at;
}

/** The first line of the statement that a line is part of. */
function statementStart(above: string[], line: number): number {
  for (let at = line; ;) {
    const earlier = previousCode(above, at);
    const opener = findOpener(above, earlier, '(', ')');
    if (opener) at = opener.at;
    else if (/[=+|&?]\s*$/.test(codeOf(above[earlier] ?? ''))) at = earlier;
    else return at;
  }
}

function indentFromAbove(text: string, above: string[], unit: string): string {
  const last = above.at(-1) ?? '';
  if (/^\*(?:[ /]|$)/.test(text) && /^\s*\/?\*/.test(last))
    return indentOf(last) + (/^\s*\//.test(last) ? ' ' : '');
  const previous = previousCode(above, above.length);
  const line = above[previous] ?? '';
  const code = codeOf(line).trim();
  const startOf = (at: number) => indentOf(above[statementStart(above, at)] ?? '');

  const bracket = findOpener(above, previous, '(', ')');
  if (bracket) {
    if (bracket.at < previous) return indentOf(line);
    const column = columnAfter(line.slice(0, bracket.index + 1));
    return unit === '\t'
      ? '\t'.repeat(column / TAB_WIDTH) + ' '.repeat(column % TAB_WIDTH)
      : ' '.repeat(column);
  }
  const block = findOpener(above, previous, '{', '}');
  if (block && (text.startsWith('}') || /^(?:case |default:)/.test(text))) return startOf(block.at);
  const opening = codeOf(above[statementStart(above, previous)] ?? '').trim();
  const opens = /[{=]$/.test(code) || LABEL.test(code) || (CONTROL.test(opening) && !/[;}]$/.test(code));
  if (opens) return startOf(previous) + unit;
  if (text.startsWith('else') && startOf(previous).endsWith(unit))
    return startOf(previous).slice(0, -unit.length);
  return block && /[;}]$/.test(code) ? startOf(block.at) + unit : startOf(previous);
}

/** Takes the gaps between words from a similar line: before the same word, or else at the same place. */
function withGapsOf(text: string, model: string): string {
  const gaps = [...model.trim().matchAll(/(\S+)(\s+)(?=(\S+))/g)];
  const words = text.split(/[ \t]+/);
  return words.reduce((line, word, at) => {
    const gap =
      gaps.find(([, before, , after]) => before === words[at - 1] && after === word) ??
      (gaps.length === words.length - 1 ? gaps[at - 1] : gaps.find(([, before]) => before === words[at - 1]));
    return line + (gap?.[2] ?? ' ') + word;
  });
}

/** Returns one level of indentation as the file writes it: a tab, or some spaces. */
export function indentUnit(file: string[]): string {
  const indents = file.map(indentOf).filter((indent) => indent.length > 1 || indent === '\t');
  if (2 * indents.filter((indent) => indent[0] === '\t').length >= indents.length) return '\t';
  return ' '.repeat(
    indents.reduce(
      (least, indent) => (indent[0] === ' ' ? Math.min(least, indent.length) : least),
      TAB_WIDTH,
    ),
  );
}

interface Surroundings {
  /** The new file up to this line. */
  above: string[];
  /** The lines that the hunk removes here, and the one that stood in this line's place. */
  replaced: string[];
  counterpart: string | undefined;
  unit: string;
  /** Whether a line that the mail shows without a space after its sign really has no indentation. */
  keepsFirstSpace: boolean;
}

/** Gives an added line the indentation and gaps that it most likely had before it was mailed. */
export function restoreSpace(
  mailed: string,
  { above, replaced, counterpart, unit, keepsFirstSpace }: Surroundings,
): string {
  const text = mailed.replace(/^[ \t]+|[ \t]+$/g, '');
  if (text === '' || text.length > MAX_LINE_LENGTH) return text === '' ? '' : mailed;
  const words = wordsOf(text);
  const scoreOf = (line: string) =>
    wordSimilarity(words, wordsOf(line)) +
    Number(visibleAscii(line) === visibleAscii(text)) +
    (line === counterpart ? COUNTERPART_BONUS : 0);
  const [model] = replaced
    .map((line) => ({ line, score: scoreOf(line) }))
    .filter(({ score }) => score >= MIN_MODEL_SCORE)
    .sort((a, b) => b.score - a.score);
  const lineAbove = above.at(-1) ?? '';
  const spaced = withGapsOf(
    text,
    model?.line ?? (wordSimilarity(words, wordsOf(lineAbove)) >= MIN_LINE_ABOVE_SIMILARITY ? lineAbove : ''),
  );
  if (keepsFirstSpace && !/^[ \t]/.test(mailed)) return spaced;

  const indent =
    model && counterpart !== undefined ? indentOf(model.line) : indentFromAbove(text, above, unit);
  return (indent || (keepsFirstSpace ? (text.startsWith('*') ? ' ' : unit) : '')) + spaced;
}
