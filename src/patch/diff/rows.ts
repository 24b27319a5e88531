import type { FileDiff } from './model.ts';

/** A hunk's header or one of its lines, with the line's numbers in the old and the new file. */
export interface DiffRow {
  text: string;
  oldLine: number | null;
  newLine: number | null;
}

/** git leaves out a count of 1. */
const range = (start: number, count: number) => (count === 1 ? start : `${start},${count}`);

export function rowsOf({ hunks }: FileDiff): DiffRow[] {
  const rows: DiffRow[] = [];
  for (const { oldStart, oldCount, newStart, newCount, heading, lines } of hunks) {
    const header = `@@ -${range(oldStart, oldCount)} +${range(newStart, newCount)} @@ ${heading}`;
    rows.push({ text: header.trimEnd(), oldLine: null, newLine: null });
    let [oldLine, newLine] = [oldStart, newStart];
    for (const text of lines) {
      rows.push({
        text,
        oldLine: text[0] === ' ' || text[0] === '-' ? oldLine++ : null,
        newLine: text[0] === ' ' || text[0] === '+' ? newLine++ : null,
      });
    }
  }
  return rows;
}
