// Whether a commit wrote a line, or only moved it or changed its white space.
import { bisectRight, greatest } from 'd3-array';
import type { FileDiff } from '../../patch/diff/model.ts';
import { rowsOf } from '../../patch/diff/rows.ts';

export const PASSINGS = ['reformatted', 'moved'] as const;

/** Where a line was in the commit's parent. */
export interface Source {
  path: string;
  line: number;
  how: (typeof PASSINGS)[number];
}

/** Consecutive removed or added lines, joined without white space. `starts` has one more entry, for the end. */
interface Run {
  path: string;
  /** The same for the removed and the added lines of one change. */
  change: number;
  firstLine: number;
  text: string;
  starts: number[];
}

/** The letters and digits that two places must share. The figure for a move is that of `git blame -C`. */
const MIN_SHARED = { reformatted: 12, moved: 40 };
/** A short line such as "}" is looked for together with its neighbours. */
const MIN_SEARCHED_LENGTH = 20;
const MAX_PLACES = 50;

function toRuns(files: FileDiff[]): Record<'-' | '+', Run[]> {
  const runs = { '-': [] as Run[], '+': [] as Run[] };
  let change = 0;
  for (const file of files) {
    for (const { text, oldLine, newLine } of rowsOf(file)) {
      const sign = text[0];
      // git pairs blank lines at random, so they do not end a change.
      if (sign !== '-' && sign !== '+' && sign !== '\\' && text.trim() !== '') change++;
      for (const side of sign === '-' || sign === '+'
        ? ([sign] as const)
        : text.trim() === ''
          ? (['-', '+'] as const)
          : []) {
        const [path, line] = side === '-' ? [file.oldPath ?? file.path, oldLine] : [file.path, newLine];
        if (runs[side].at(-1)?.change !== change)
          runs[side].push({ path, change, firstLine: line ?? 0, text: '', starts: [0] });
        const run = runs[side].at(-1)!;
        run.starts.push((run.text += text.slice(1).replace(/\s+/g, '')).length);
      }
    }
  }
  return runs;
}

const lineAt = ({ starts }: Run, offset: number) => bisectRight(starts, offset) - 1;
const startsLine = (run: Run, offset: number) => run.starts[lineAt(run, offset)] === offset;

/** The whole lines around `[start, end)` of the added run that the removed one has too, `shift` characters further on. */
function sharedText(added: Run, removed: Run, start: number, end: number, shift: number): string {
  const isSame = (at: number) => added.text[at] !== undefined && added.text[at] === removed.text[at + shift];
  const isBoundary = (at: number) => startsLine(added, at) && startsLine(removed, at + shift);
  let [from, to] = [start, end];
  while (isSame(from - 1)) from--;
  while (isSame(to)) to++;
  while (from <= start && !isBoundary(from)) from++;
  while (to >= end && !isBoundary(to)) to--;
  return from <= start && to >= end ? added.text.slice(from, to) : '';
}

/** Gives a function that finds where a commit took an added line from, or null if the commit wrote it. */
export function sourceFinder(files: FileDiff[]): (path: string, line: number) => Source | null {
  const runs = toRuns(files);
  return (path, line) => {
    const added = runs['+'].findLast((run) => run.path === path && run.firstLine <= line);
    const [start = 0, end = 0] =
      added?.starts.slice(line - added.firstLine, line - added.firstLine + 2) ?? [];
    if (!added || end <= start) return null;
    const pad = Math.max(0, MIN_SEARCHED_LENGTH - (end - start));
    const windows =
      pad > 0
        ? [
            [Math.max(0, start - pad), end],
            [start, end + pad],
          ]
        : [[start, end]];
    const found: (Source & { shared: number })[] = [];
    let places = 0;
    // Its own change goes first, so that a common line is not crowded out.
    for (const removed of [...runs['-'].filter(({ change }) => change === added.change), ...runs['-']]) {
      const how = removed.change === added.change ? 'reformatted' : 'moved';
      for (const [from = 0, to] of windows) {
        const wanted = added.text.slice(from, to);
        for (
          let at = removed.text.indexOf(wanted);
          at >= 0 && places++ < MAX_PLACES;
          at = removed.text.indexOf(wanted, at + 1)
        ) {
          const text = sharedText(added, removed, start, end, at - from);
          const isWhole = how === 'reformatted' && text === added.text && text === removed.text;
          const shared = text.replace(/[^\p{L}\p{N}]/gu, '').length;
          if (isWhole || shared >= MIN_SHARED[how])
            found.push({
              path: removed.path,
              line: removed.firstLine + lineAt(removed, start + at - from),
              how,
              shared,
            });
        }
      }
    }
    const best = greatest(found, ({ shared }) => shared);
    return best ? { path: best.path, line: best.line, how: best.how } : null;
  };
}
