// All text here has one character for each byte, so that a file in any charset passes through unchanged.

/** The repair would be a guess. The message says why. */
export class Unrepairable extends Error {}

/** The most files or lines that the message of an `Ambiguous` lists. */
export const MAX_CHOICES_SHOWN = 5;

/** The diff fits in more than one file or place. */
export class Ambiguous extends Unrepairable {}

/** A hunk as the mail has it, with nothing decided about its lines. */
export interface MailedHunk {
  oldStart: number;
  oldCount: number;
  newCount: number;
  lines: string[];
}

/** One line of an aligned hunk. In `mailed`, a newline stands where the mailer wrapped the line. */
export type Step =
  /** `mailed` is null for a blank line that the mail lost. */
  { sign: ' ' | '-'; at: number; mailed: string | null } | { sign: '+'; mailed: string; endsFile?: boolean };

/** A hunk laid over a file. */
export interface Alignment {
  /** The index of the first line of the file that it covers. */
  start: number;
  steps: Step[];
  /** How unlikely this reading is. */
  cost: number;
}

/** Keeps only a line's visible ASCII characters, which survive any mail program or charset conversion. */
export function visibleAscii(line: string): string {
  return line.replace(/[^!-~]+/g, '');
}
