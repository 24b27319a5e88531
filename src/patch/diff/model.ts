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
  /** Each starts with a space, `+`, `-` or `\`, whatever mail did to it. */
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
  /** The lines from `diff --git` on, as written; null for other kinds of diff. */
  gitHeader: string[] | null;
}

export interface FileDiff extends FileHeader {
  hunks: Hunk[];
  added: number;
  removed: number;
  damage: Damage[];
  /** The lines of the text that it takes up, the end exclusive. */
  start: number;
  end: number;
}

/** Something read from lines, and the index of the first line after it. */
export interface Read<T> {
  value: T;
  end: number;
  damage: Damage[];
}
