// Finds the line of a patch mail at which a quote ends.
import { bisectRight } from 'd3-array';
import { rowsOf } from '../diff/rows.ts';
import type { Section } from '../section.ts';
import { squeeze } from './read.ts';

/** A row of a diff: the indexes of its file and of its entry in `rowsOf`. The file's header is row -1. */
export interface Place {
  file: number;
  row: number;
}

/** A mailer wraps one line of code into at most this many. */
const MAX_PIECES = 4;
/** This much of a quote tells apart the places that have its last line. */
export const CONTEXT = { LINES: 30, CHARACTERS: 2000 };
/** Of the places that have a common line such as "}", only the next ones are tried. This bounds the cost. */
const MAX_CANDIDATES = 300;
/** A quote with fewer characters than this says nothing about which of several places is meant. */
const MIN_TELLING_LENGTH = 8;

/** The lines of a patch mail, joined without white space, so that a quote matches however it was wrapped. */
export class PatchText {
  private readonly lines: { end: number; place: Place | null }[] = [];
  private readonly byText = new Map<string, number[]>();
  private readonly text: string;

  constructor(sections: Pick<Section, 'lines' | 'files'>[]) {
    const pieces: string[] = [];
    let [end, file] = [0, 0];
    const add = (line: string, place: Place | null) => {
      const text = squeeze(line);
      if (text === '') return;
      if (!this.byText.has(text)) this.byText.set(text, []);
      this.byText.get(text)?.push(this.lines.length);
      this.lines.push({ end: (end += text.length), place });
      pieces.push(text);
    };
    for (const { lines, files } of sections) {
      let at = 0;
      for (const diff of files) {
        for (; at < diff.start; at++) add(lines[at] ?? '', null);
        for (; at < diff.end && !lines[at]?.startsWith('@@'); at++) add(lines[at] ?? '', { file, row: -1 });
        rowsOf(diff).forEach(({ text }, row) => add(text, { file, row }));
        at = diff.end;
        file++;
      }
      for (; at < lines.length; at++) add(lines[at] ?? '', null);
    }
    this.text = pieces.join('');
  }

  has(line: string): boolean {
    return this.byText.has(squeeze(line));
  }

  /** The index of the line with this squeezed text, if there is only one. */
  onlyLine(text: string): number | undefined {
    const found = this.byText.get(text);
    return found?.length === 1 ? found[0] : undefined;
  }

  /** Null for a line outside the diffs, such as one of the commit message. */
  placeOf(line: number): Place | null {
    return this.lines[line]?.place ?? null;
  }

  /** The line at which most of these squeezed lines end. Of equals, it is the first one from `cursor` on. */
  findEnd(quote: string[], cursor: number): number | undefined {
    const scored = this.candidates(quote, cursor).map((line) => ({
      line,
      length: this.matchedLength(quote, line),
    }));
    const longest = Math.max(...scored.map(({ length }) => length));
    const best = scored.flatMap(({ line, length }) => (length === longest ? line : [])).sort((a, b) => a - b);
    if (best.length > 1 && longest < MIN_TELLING_LENGTH) return undefined;
    return best.find((line) => line >= cursor) ?? best[0];
  }

  private candidates(quote: string[], cursor: number): number[] {
    const found = new Set<number>();
    for (let pieces = 1; pieces <= Math.min(MAX_PIECES, quote.length); pieces++) {
      const lines = this.byText.get(quote.slice(-pieces).join('')) ?? [];
      const first = Math.max(0, Math.min(bisectRight(lines, cursor - 1), lines.length - MAX_CANDIDATES));
      for (const line of lines.slice(first, first + MAX_CANDIDATES)) found.add(line);
    }
    return [...found];
  }

  /** How many characters of the quote, in whole lines from its end, stand before the end of this line. */
  private matchedLength(quote: string[], line: number): number {
    const end = this.lines[line]?.end ?? 0;
    let start = end;
    for (let at = quote.length - 1; at >= 0; at--) {
      const text = quote[at] ?? '';
      if (end - start + text.length > CONTEXT.CHARACTERS || !this.text.endsWith(text, start)) break;
      start -= text.length;
    }
    return end - start;
  }
}
