// Whether a later version changed what a remark is about. It cannot tell whether the change is the one asked for.
import { baseName } from '../diff/paths.ts';
import type { PlacedRemark } from './place.ts';
import { squeeze } from './read.ts';
import { hasText, joinRows, type FileText, type Version } from './version.ts';

/** `patch` is for a remark that quotes no line in particular. */
export const TOPICS = ['diff', 'message', 'patch'] as const;
export type Topic = (typeof TOPICS)[number];

/** A remark is about the lines just above it, and about those farther up in its quote that it names. */
const REACH = { NEAR: 3, POSSIBLE: 8, NAMED: 25 };
/** A name that is in more of the quoted lines points to none of them. */
const MAX_LINES_WITH_NAME = 3;
/** A shorter line, such as "return 0;", says nothing by being somewhere. */
const MIN_TELLING_LENGTH = 12;
/** Only the start of a remark is searched for names and suggested code. A log further down names many files. */
const MAX_READ = { CHARACTERS: 2000, LINES: 30, NAMES: 10, BEFORE_LOG: 200 };
const WORD = /[A-Za-z_]\w{2,}/g;
const CODE_NAME = /\b\w*(?:_|[a-z][A-Z])\w*|\b[A-Z]{4,}\b|\b\w+(?=\()/g;
const HEADER_FILE = /\b[\w/-]{1,60}\.h\b/g;
const ABOUT_MESSAGE =
  /\b(?:(?:commit|patch|git) (?:message|msg|log|description|title)|subject|change ?log|signed-off|sob|fixes tag)\b|^\s{0,4}(?:fixes|link|closes|\w+-by):|^\s{0,4}s\/.+\//im;
const LEADS_ON = /\b(?:this|these|here|following|below)\b[^.:]{0,60}:\s*$/i;
const ABOUT_BLANK_LINES = /\b(?:blank|empty|new|extra) ?lines?\b|\bwhite ?space\b/i;

const startOf = ({ lines }: PlacedRemark) => lines.join('\n').slice(0, MAX_READ.CHARACTERS);

export function topicOf(remark: PlacedRemark, { message }: Version): Topic {
  if (remark.place) return 'diff';
  const last = remark.quote.at(-1)?.text ?? '';
  const quotesMessage =
    last !== '' && !/^\s{0,4}[\w-]+-by:|^-- ?-?$/i.test(last) && message.includes(squeeze(last));
  return quotesMessage || ABOUT_MESSAGE.test(startOf(remark)) ? 'message' : 'patch';
}

function countIn(files: FileText[], lines: string[]): number {
  const wanted = joinRows(lines);
  let count = 0;
  for (const { text } of files)
    for (let at = text.indexOf(wanted); at >= 0; at = text.indexOf(wanted, at + wanted.length - 1)) count++;
  return count;
}

/** The file in the later patches, under its path or else its own name. */
function findFile({ name }: FileText, later: Version[]): FileText[] {
  const files = later.flatMap((version) => version.files);
  const same = files.filter((file) => file.name === name);
  return same.length > 0 ? same : files.filter((file) => baseName(file.name) === baseName(name));
}

/** The quoted lines that have a name which the remark uses. */
function namedLines(remark: PlacedRemark, quoted: string[]): string[] {
  const used = new Set(startOf(remark).match(WORD));
  const names = quoted.map((line) => line.slice(0, MAX_READ.CHARACTERS).match(CODE_NAME) ?? []);
  const isTelling = (name: string) =>
    used.has(name) && names.filter((all) => all.some((each) => each === name)).length <= MAX_LINES_WITH_NAME;
  return quoted.filter((_, at) => names[at]?.some(isTelling));
}

/** Whether a line of code that the remark spells out, or a name that it proposes, has come into the file. */
function takesSuggestion(remark: PlacedRemark, before: FileText, after: FileText[]): boolean {
  const lines = remark.lines
    .slice(0, MAX_READ.LINES)
    .map((line) => line.replace(/^\+/, '').trim())
    .filter((line) => line.length >= MIN_TELLING_LENGTH);
  const names = [...new Set(startOf(remark).match(CODE_NAME))].filter((name) => /\w_\w/.test(name));
  const paths = [...new Set(startOf(remark).slice(0, MAX_READ.BEFORE_LOG).match(HEADER_FILE))];
  return [...lines, ...paths, ...names.slice(0, MAX_READ.NAMES)].some(
    (code) => !before.text.includes(code) && after.some(({ text }) => text.includes(code)),
  );
}

function touchesLines(remark: PlacedRemark, row: number, before: FileText, after: FileText[]): boolean {
  const isGone = (lines: string[]) => lines.length > 0 && countIn(after, lines) < countIn([before], lines);
  const hunkStart = before.lines.findLastIndex((line, at) => at <= row && line.startsWith('@@'));
  const above = before.lines.slice(Math.max(hunkStart, row - 2 * REACH.NAMED), row + 1).filter(hasText);
  // Lines above an earlier remark of the same reply are that one's.
  const quoted = above.slice(-Math.min(REACH.NAMED, Math.max(1, remark.quote.length)));
  const near = quoted.slice(-REACH.NEAR);
  // The lines around a change move with the base, so only the nearest of them is the remark's.
  const firstOwn = near.findIndex((line, at) => !line.startsWith(' ') || at === near.length - 1);
  const subject = near.slice(firstOwn);
  if (isGone(subject) || namedLines(remark, quoted).some((line) => isGone([line]))) return true;

  const below = before.lines.slice(row + 1, row + 1 + REACH.NEAR);
  const next = below.find((line) => hasText(line) || line.startsWith('@@'));
  const isInsertedBelow = !!next && hasText(next) && isGone([...subject, next]) && !isGone([next]);
  if (isInsertedBelow || takesSuggestion(remark, before, after)) return true;
  // A remark that ends with a colon leads up to the lines under it.
  const led = before.lines
    .slice(row + 1, row + 1 + 2 * REACH.NEAR)
    .filter(hasText)
    .slice(0, REACH.NEAR);
  if (LEADS_ON.test(startOf(remark)) && isGone(led)) return true;
  if (!ABOUT_BLANK_LINES.test(startOf(remark))) return false;
  const around = joinRows(before.lines.slice(Math.max(hunkStart + 1, row - REACH.NEAR), row + REACH.NEAR));
  return !after.some(({ lines }) => joinRows(lines).includes(around));
}

/** Whether another file than its own has changed that the remark names, as in "add it to .gitignore". */
function touchesNamedFile(remark: PlacedRemark, before: Version, after: Version, own?: FileText): boolean {
  const words = new Set(
    startOf(remark)
      .slice(0, MAX_READ.BEFORE_LOG)
      .match(/[\w./-]*\w/g),
  );
  const texts = new Map(before.files.map(({ name, text }) => [name, text]));
  const isNamed = (name: string) =>
    words.has(name) || (baseName(name).includes('.') && words.has(baseName(name)));
  return after.files.some(
    ({ name, text }) => name !== own?.name && isNamed(name) && text !== texts.get(name),
  );
}

/** Whether a line has changed that the patch adds a little farther up in the quote. */
function touchesQuote(remark: PlacedRemark, row: number, file: FileText, after: Version): boolean {
  const successors = findFile(file, [after]);
  return file.lines
    .slice(Math.max(0, row + 1 - 2 * REACH.POSSIBLE), row + 1)
    .filter(hasText)
    .slice(-Math.min(REACH.POSSIBLE, Math.max(1, remark.quote.length)))
    .some(
      (line) =>
        line.startsWith('+') &&
        successors.length > 0 &&
        countIn(successors, [line]) < countIn([file], [line]),
    );
}

/** `elsewhere` is a change that may be the remark's: one farther up in its quote, or any if it quotes no diff. */
export type Touch = 'there' | 'elsewhere' | null;

function touchOutsideDiff(remark: PlacedRemark, before: Version, after: Version): Touch {
  if (ABOUT_MESSAGE.test(startOf(remark))) return after.message === before.message ? null : 'there';
  const quoted = remark.quote.slice(-REACH.NEAR).map(({ text }) => squeeze(text));
  const isReworded = quoted.some((text) => before.message.includes(text) && !after.message.includes(text));
  const all = { name: '', lines: [], text: before.files.map(({ text }) => text).join('') };
  if (isReworded || takesSuggestion(remark, all, after.files) || touchesNamedFile(remark, before, after))
    return 'there';
  return after.changes === before.changes ? null : 'elsewhere';
}

/** `later` starts with the next version of the remark's own mail. The others may have taken over some of its files. */
export function findTouch(remark: PlacedRemark, before: Version, later: [Version, ...Version[]]): Touch {
  const file = remark.place && before.files[remark.place.file];
  if (!remark.place || !file) return touchOutsideDiff(remark, before, later[0]);
  const isTouched =
    touchesFile(remark, remark.place.row, file, later) || touchesNamedFile(remark, before, later[0], file);
  if (isTouched) return 'there';
  return touchesQuote(remark, remark.place.row, file, later[0]) ? 'elsewhere' : null;
}

function touchesFile(
  remark: PlacedRemark,
  row: number,
  file: FileText,
  later: [Version, ...Version[]],
): boolean {
  const [after] = later;
  const own = findFile(file, [after]);
  const successors = own.length > 0 ? own : findFile(file, later);
  if (row < 0 || file.lines[row]?.startsWith('@@'))
    return !successors.some(
      ({ name, text, header }) =>
        name === file.name && text === file.text && header?.join() === file.header?.join(),
    );
  // A file that is not there by name may have been renamed.
  return touchesLines(remark, row, file, successors.length > 0 ? successors : after.files);
}
