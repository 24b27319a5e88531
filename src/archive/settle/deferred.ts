// Old mail comes in many commits, and each would supersede what the last one settled. So its marks are stored instead.
import { loadRows } from '../../store/index/messages.ts';
import { addUnsettled, takeUnsettled } from '../../store/index/unsettled.ts';
import type { Database } from '../../store/schema.ts';
import { Marks } from './marks.ts';

/** Marks are settled once there are this many. It bounds the memory, and the wait of news, which settles them first. */
export const MAX_DEFERRED = 8000;

export function deferMarks(db: Database, marks: Marks): Promise<void> {
  const rows = (['series', 'threads', 'pulls', 'unlinked', 'shifted'] as const).flatMap((mark) =>
    [...marks[mark]].map((id) => ({ id, mark })),
  );
  return addUnsettled(db, rows);
}

/** Returns undefined if nothing is deferred. */
export async function takeDeferredMarks(db: Database): Promise<Marks | undefined> {
  const rows = await takeUnsettled(db);
  if (rows.length === 0) return undefined;
  const marks = new Marks();
  const pulls: number[] = [];
  for (const { id, mark } of rows.sort((a, b) => a.id - b.id)) {
    if (mark === 'pulls') pulls.push(id);
    else marks[mark].add(id);
  }
  marks.addMails(await loadRows(db, 'id', pulls));
  return marks;
}
