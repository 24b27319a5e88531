import type { Text } from '../mail/text.ts';

const INDENTED_HEADER = /^([ \t]{1,16})(?:\+\+\+ |diff --git |\*{15})/;

/** Removes the indentation from the block of lines that holds an indented diff, if there is one. */
export function withoutIndent(text: Text): Text | null {
  const header = text.lines.findIndex((line) => INDENTED_HEADER.test(line));
  const indent = INDENTED_HEADER.exec(text.lines[header] ?? '')?.[1];
  if (indent === undefined) return null;
  const outside = text.lines.findLastIndex(
    (line, at) => at < header && line.trim() !== '' && !line.startsWith(indent),
  );
  const outdent = (line: string, at: number) =>
    at > outside && line.startsWith(indent) ? line.slice(indent.length) : line;
  const bytes = Buffer.from(text.bytes.toString('latin1').split('\n').map(outdent).join('\n'), 'latin1');
  return { part: text.part, bytes, lines: text.lines.map(outdent) };
}
