// Shows a diff with more of its file around each hunk.
import { least } from 'd3-array';
import type { FileDiff, Hunk } from './model.ts';
import { rowsOf, type DiffRow } from './rows.ts';

/** `at` is the row's index in `rowsOf`. A line that comes from the file has none. */
export type WideRow = DiffRow & { at?: number };

const oldLinesOf = ({ lines }: Hunk) => lines.flatMap((line) => (/^[ -]/.test(line) ? line.slice(1) : []));
/** A mail's text has lost the carriage returns of a file, and may be in another charset. */
const comparable = (line: string) => line.replace(/[^\t -~]+/g, '');

/** The index of each hunk's first line in the file. As git does, it takes the fit that is nearest to the stated line. */
function locate(hunks: Hunk[], lines: string[]): number[] | null {
  const starts = new Map<number, number>();
  let length = 0;
  const text = `\n${lines
    .map((line, at) => {
      const kept = `${comparable(line)}\n`;
      starts.set(length, at);
      length += kept.length;
      return kept;
    })
    .join('')}`;
  const offsets = [...starts.keys(), length];
  const found: number[] = [];
  let [from, shift] = [0, 0];
  for (const hunk of hunks) {
    const old = oldLinesOf(hunk);
    const stated = hunk.oldStart - Number(old.length > 0);
    const near = Math.max(from, Math.min(stated + shift, lines.length));
    const wanted = `\n${old.map((line) => `${comparable(line)}\n`).join('')}`;
    const fits = [text.indexOf(wanted, offsets[near]), text.lastIndexOf(wanted, offsets[near])]
      .flatMap((offset) => (offset === length ? lines.length : starts.get(offset)) ?? [])
      .filter((at) => at >= from);
    const start = least(fits, (at) => Math.abs(at - near));
    if (start === undefined) return null;
    found.push(start);
    [from, shift] = [start + old.length, start - stated];
  }
  return found;
}

/**
 * The rows of a diff with up to `context` more lines of the file before it around each hunk, numbered as that file is.
 * Returns null if the hunks do not follow each other in it.
 */
export function widen(file: FileDiff, before: string[], context: number): WideRow[] | null {
  const starts = locate(file.hunks, before);
  if (!starts) return null;
  const own = rowsOf(file);
  const rows: WideRow[] = [];
  let [shown, growth, at] = [0, 0, 0];
  const showUpTo = (end: number) => {
    for (; shown < end; shown++)
      rows.push({ text: ` ${before[shown]}`, oldLine: shown + 1, newLine: shown + 1 + growth });
  };
  for (const [index, { lines }] of file.hunks.entries()) {
    const start = starts[index] ?? 0;
    const isJoined = index > 0 && start - context <= shown;
    shown = Math.max(shown, start - context);
    // Remarks can stand under a hunk's header, so a joined one stays, without text.
    rows.push({ text: isJoined ? '' : (own[at]?.text ?? ''), oldLine: null, newLine: null, at: at++ });
    showUpTo(start);
    for (const text of lines) {
      const [isOld, isNew] = [/^[ -]/.test(text), /^[ +]/.test(text)];
      rows.push({
        text,
        oldLine: isOld ? shown + 1 : null,
        newLine: isNew ? shown + 1 + growth : null,
        at: at++,
      });
      shown += Number(isOld);
      growth += Number(isNew) - Number(isOld);
    }
    showUpTo(Math.min(shown + context, starts[index + 1] ?? before.length));
  }
  return rows;
}
