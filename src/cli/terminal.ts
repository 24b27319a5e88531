import { once } from 'node:events';

/** Control characters, and the marks that reorder text, but not tab and newline. */
const UNSAFE = /[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu;

/** Makes mail text inert, so that it cannot move the cursor or retitle the window. */
export function printable(text: string): string {
  return text.replace(/\r$/gm, '').replace(UNSAFE, '\ufffd');
}

export function warn(message: string): void {
  process.stderr.write(`patchtrail: ${printable(message)}\n`);
}

async function write(output: string | Buffer): Promise<void> {
  if (!process.stdout.write(output)) await once(process.stdout, 'drain');
}

export function printLines(...lines: string[]): Promise<void> {
  return write(printable(`${lines.join('\n')}\n`));
}

/** One line of JSON. `JSON.stringify` leaves the C1 controls as they are, and terminals obey them. */
export function printJson(value: unknown): Promise<void> {
  const escape = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return write(`${JSON.stringify(value).replace(/[\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g, escape)}\n`);
}

/** Exact bytes for a file or a pipe; inert text for a terminal. */
export function printBytes(bytes: Buffer): Promise<void> {
  return write(process.stdout.isTTY ? printable(bytes.toString()) : bytes);
}

/** Aligns columns. The last one is left as long as it is. */
export function table(rows: string[][]): string[] {
  const widths =
    rows[0]?.map((_, column) =>
      rows.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0),
    ) ?? [];
  return rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join('  ')
      .trimEnd(),
  );
}
