// Works out on which mails an action can still be undone.
import { group } from 'd3-array';
import type { Database } from '../../store/schema.ts';
import {
  loadAnnotations,
  type AnnotationRow,
  type AnnotationTable,
} from '../../store/tracking/annotations.ts';
import type { AnyKind } from './annotate.ts';
import { inOrder, toHistoryEntries, type HistoryEntry } from './history-entry.ts';

type Row = AnnotationRow<AnnotationTable>;

/** A mail that an undo leaves as it is, with the latest change that stands on it. */
export type LeftMail = { messageId: string } & Pick<HistoryEntry, 'action' | 'by' | 'text' | 'date'>;

export interface UndoPlan {
  /** For each kind, all that the action set, and those rows of it that can be undone now. */
  parts: { kind: AnyKind; rows: Row[]; free: Row[] }[];
  /** The later changes that keep the other rows from being undone, oldest first. */
  later: HistoryEntry[];
  left: LeftMail[];
}

/** Finds what later actions set in place of these rows, and did not undo. */
async function findLater(db: Database, kind: AnyKind, rows: Row[]): Promise<HistoryEntry[]> {
  const ownOn = group(rows, ({ message_id }) => message_id);
  const all = await loadAnnotations(db, kind.table, { messageIds: [...ownOn.keys()] });
  const replaces = (row: Row, own: Row) =>
    row.id > own.id && row.action !== own.action && (kind.setsSame?.(own, row) ?? true);
  return toHistoryEntries(
    db,
    kind,
    all.filter(
      (row) => row.undone_by === null && ownOn.get(row.message_id)?.some((own) => replaces(row, own)),
    ),
  );
}

/** A mail is undone or left as a whole, since whoever changed its state may have relied on its delegate. */
export async function planUndo(db: Database, kinds: AnyKind[], action: number): Promise<UndoPlan> {
  const parts = [];
  for (const kind of kinds) {
    const rows = await loadAnnotations(db, kind.table, { actions: [action] });
    const remaining = rows.filter(({ undone_by }) => undone_by === null);
    if (rows.length > 0) parts.push({ kind, rows, remaining, later: await findLater(db, kind, remaining) });
  }
  const later = inOrder(parts.flatMap((part) => part.later));
  const left = new Map<string, LeftMail>();
  for (const { messageIds, action: id, by, text, date } of later)
    for (const messageId of messageIds) left.set(messageId, { messageId, action: id, by, text, date });
  return {
    parts: parts.map(({ kind, rows, remaining }) => {
      const isBlocked = left.size > 0 && rows.some((row) => kind.isIndivisible?.(row));
      return { kind, rows, free: isBlocked ? [] : remaining.filter((row) => !left.has(row.message_id)) };
    }),
    later,
    left: [...left.values()],
  };
}
