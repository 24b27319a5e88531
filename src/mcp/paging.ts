import { BadInput } from '../archive/errors.ts';
import { formatCount } from '../archive/phrases/count.ts';

/** An answer goes into an agent's context, where this many characters are some 6,000 tokens. */
export const PAGE_SIZE = 20_000;
const MAX_LINE_LENGTH = 2000;

export const AGAIN = 'call again with cursor ';
export const more = (cursor: string | null) => (cursor ? [`There are more: ${AGAIN}${cursor}`] : []);

/** A page of an answer whose use case has none of its own. */
export function pageOf(lines: string[], cursor = '0'): string[] {
  if (!/^\d{1,9}$/.test(cursor))
    throw new BadInput(`expected the cursor of the page before, got "${cursor}"`);
  const page: string[] = [];
  let [at, room] = [Number(cursor), PAGE_SIZE];
  for (; at < lines.length && room > 0; at++) {
    const line = lines[at] ?? '';
    page.push(line.length > MAX_LINE_LENGTH ? `${line.slice(0, MAX_LINE_LENGTH)}…` : line);
    room -= Math.min(line.length, MAX_LINE_LENGTH) + 1;
  }
  return at < lines.length
    ? [...page, `Left out: ${formatCount(lines.length - at, 'line')} (${AGAIN}${at}).`]
    : page;
}
