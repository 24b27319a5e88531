import { formatCount } from '../archive/phrases/count.ts';
import { searchDiscussions, type Discussion } from '../archive/search/discussions.ts';
import type { Store } from '../store/dialect/dialect.ts';
import { printJson, printLines } from '../terminal/terminal.ts';
import { warnOfHints } from './hints.ts';
import { describeDiscussion } from '../archive/search/discussion-row.ts';

export function toLines(item: Discussion, detail = item.snippet?.text): string[] {
  const details = [describeDiscussion(item), detail, item.messageId];
  return [item.title ?? '(no subject)', ...details.flatMap((line) => (line ? `  ${line}` : []))];
}

/** Prints the best discussions, and returns how many. */
export async function printDiscussions(
  store: Store,
  q: string,
  { json, limit }: { json?: boolean; limit: number },
) {
  const { items, next, hints } = await searchDiscussions(store, { q, limit });
  warnOfHints(hints);
  if (json) for (const item of items) await printJson(item);
  else if (items.length > 0) await printLines(items.map((item) => toLines(item).join('\n')).join('\n\n'));
  if (next)
    process.stderr.write(`The first ${formatCount(items.length, 'discussion')}; --limit shows more\n`);
  return items.length;
}
