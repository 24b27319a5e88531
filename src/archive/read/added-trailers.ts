import { hash } from 'node:crypto';
import type { Trailer } from '../../patch/trailers.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { loadReplyFixes } from '../references/reply-fixes.ts';
import { isCounted, loadMailStatuses } from './mail-status.ts';

/** The trailers from replies that the mbox adds to each patch. One in someone else's name needs `allTags`. */
export async function loadAddedTrailers(db: Database, rows: MessageRow[], allTags = false) {
  const statusOf = await loadMailStatuses(db, rows);
  const fixesOf = await loadReplyFixes(db, rows);
  const trailersOf = (row: MessageRow): Trailer[] => [
    ...fixesOf(row),
    ...statusOf(row).reviews.filter((each) => isCounted(each) || (allTags && each.senderMatch === 'none')),
  ];
  return { statusOf, trailersOf };
}

/** Changes whenever the trailers in the mbox of these patches do. */
export async function stampTrailers(db: Database, rows: MessageRow[]): Promise<string> {
  const { trailersOf } = await loadAddedTrailers(db, rows);
  const inOrder = rows.toSorted((a, b) => a.id - b.id);
  const texts = inOrder.map((row) => trailersOf(row).map(({ key, value }) => [key, value]));
  return hash('sha1', JSON.stringify(texts), 'base64');
}
