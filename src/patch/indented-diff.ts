import type { Text } from '../mail/text.ts';

const INDENTED_HEADER = /^([ \t]{1,16})(?:\+\+\+ |diff --git |\*{15})/;

/** Returns the indentation of each line that is in a block with an indented diff. */
function indentsOf(lines: string[]): string[] {
  const indents = lines.map(() => '');
  for (let at = 0, blockEnd = 0; at < lines.length; at++) {
    const indent = INDENTED_HEADER.exec(lines[at] ?? '')?.[1];
    if (indent === undefined) continue;
    const isInBlock = (line: string | undefined) =>
      line !== undefined && (line.trim() === '' || line.startsWith(indent));
    let start = at;
    while (start > blockEnd && isInBlock(lines[start - 1])) start--;
    while (isInBlock(lines[at + 1])) at++;
    blockEnd = at + 1;
    indents.fill(indent, start, blockEnd);
  }
  return indents;
}

/** Removes the indentation from each block of lines that holds an indented diff, if there is one. */
export function withoutIndent(text: Text): Text | null {
  if (!text.lines.some((line) => INDENTED_HEADER.test(line))) return null;
  const indents = indentsOf(text.lines);
  const outdent = (line: string, at: number) => {
    const indent = indents[at] ?? '';
    return line.startsWith(indent) ? line.slice(indent.length) : line;
  };
  const bytes = Buffer.from(text.bytes.toString('latin1').split('\n').map(outdent).join('\n'), 'latin1');
  return { part: text.part, bytes, lines: text.lines.map(outdent) };
}
