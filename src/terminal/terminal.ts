import { once } from 'node:events';

/** Matches control characters other than tab and newline, and the marks that reorder text. */
const UNSAFE = /[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu;

/** Replaces unsafe characters, so that mail text cannot move the cursor or retitle the window. */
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

/** Prints one line of JSON. Terminals obey the C1 controls, which `JSON.stringify` does not escape. */
export function printJson(value: unknown): Promise<void> {
  const escape = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return write(`${JSON.stringify(value).replace(/[\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g, escape)}\n`);
}

/** A file or a pipe gets the exact bytes, and a terminal gets them without unsafe characters. */
export function printBytes(bytes: Buffer): Promise<void> {
  return write(process.stdout.isTTY ? printable(bytes.toString()) : bytes);
}

/** Aligns columns. The last column is not padded. */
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

export function formatMegabytes(bytes: number): string {
  return `${(Math.ceil(bytes / 1e5) / 10).toLocaleString('en')} MB`;
}
