/** The ways in which a mailer or a web archive can damage a diff. */
export const DAMAGE_KINDS = [
  'whitespace',
  'wrapped',
  'nbsp',
  'truncated',
  'malformed',
  'obfuscated',
] as const;
export type Damage = (typeof DAMAGE_KINDS)[number];

export interface Hunk {
  oldStart: number;
  oldCount: number;
  newStart: number;
  newCount: number;
  /** The function name after the second `@@`. */
  heading: string;
  /** Each line starts with a space, `+`, `-` or `\`, even if the mail lost that character. */
  lines: string[];
}

export interface FileHeader {
  path: string;
  /** The earlier path of a renamed or copied file. */
  oldPath: string | null;
  change: 'modified' | 'added' | 'deleted' | 'renamed' | 'copied';
  binary: boolean;
  oldBlob: string | null;
  newBlob: string | null;
  /** The header lines from `diff --git` on, as written. Diffs from other tools leave this null. */
  gitHeader: string[] | null;
}

export interface FileDiff extends FileHeader {
  hunks: Hunk[];
  added: number;
  removed: number;
  damage: Damage[];
  /** The diff runs from line `start` of the text up to, but not including, line `end`. */
  start: number;
  end: number;
}

/** A parsed value, with the index of the first line after it and the damage found in it. */
export interface Parsed<T> {
  value: T;
  end: number;
  damage: Damage[];
}
