/** Lines of a file, counted from 1. */
export interface Location {
  path: string;
  first: number;
  last: number;
}

/** `12`, `12-20` or `12,20`, and `L12-L20` as forges have it. A compiler adds a column, and a log a colon. */
const LINES = /^L?(\d{1,9})(?:(?:[-,–]|\.\.)L?(\d{1,9})|:\d{1,9})?:?$/;

export function readLines(text: string): Omit<Location, 'path'> | undefined {
  const [, first, last = first] = LINES.exec(text.trim()) ?? [];
  return first ? { first: Number(first), last: Number(last) } : undefined;
}

/** Reads `PATH:LINE`, as an editor, a compiler or a test's log gives it. */
export function readLocation(text: string): Location | undefined {
  const [, path, rest = ''] = /^([^\0\n]{1,4096}?)[:#](L?\d[\dL:,.–-]{0,30})$/.exec(text.trim()) ?? [];
  const lines = readLines(rest);
  return path && lines ? { path, ...lines } : undefined;
}

export function formatLocation({ path, first, last }: Location): string {
  return `${path}:${first}${last > first ? `-${last}` : ''}`;
}
