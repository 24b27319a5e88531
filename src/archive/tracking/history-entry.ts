import { groups } from 'd3-array';
import type { Database, MessageRow } from '../../store/schema.ts';
import { loadActions } from '../../store/tracking/actions.ts';
import {
  countByAction,
  loadAnnotations,
  type AnnotationRow,
  type AnnotationTable,
  type AnnotationValue,
} from '../../store/tracking/annotations.ts';
import { toIso } from '../phrases/time.ts';

export const HISTORY_KINDS = [
  'state',
  'delegate',
  'correction',
  'confirmation',
  'move',
  'check',
  'retest',
] as const;

/** These are passed on to others as they happen, so there is nothing to take back. */
export const FINAL_KINDS: HistoryEntry['kind'][] = ['check', 'retest'];

/** One thing that one person set at one time, on one mail or on many. An undo in part splits it. */
export interface HistoryEntry {
  /** The number to undo it by. */
  action: number;
  kind: (typeof HISTORY_KINDS)[number];
  /** What was done, as the words that follow the person's name. */
  text: string;
  note: string | null;
  /** The mails that it was set on, among those that the history is of. */
  messageIds: string[];
  /** How many mails it was set on in all. */
  mailCount: number;
  /** On how many of those it has not been undone. */
  remainingCount: number;
  by: string;
  date: string;
  undone: { by: string; date: string } | null;
}

/** How the history names and describes one kind of annotation. */
export interface Described<Table extends AnnotationTable> {
  name: HistoryEntry['kind'];
  /** The table that keeps its history. */
  table: Table;
  describe(value: AnnotationValue<Table>): Pick<HistoryEntry, 'text' | 'note'>;
  /** Loads what concerns these mails, oldest first, if that is more than what was set on them. */
  loadAbout?(db: Database, mails: MessageRow[]): Promise<AnnotationRow<Table>[]>;
}

export function loadAbout<Table extends AnnotationTable>(
  db: Database,
  kind: Described<Table>,
  mails: MessageRow[],
) {
  const messageIds = mails.map(({ message_id }) => message_id);
  return kind.loadAbout?.(db, mails) ?? loadAnnotations(db, kind.table, { messageIds });
}

/** Sorts entries of several kinds, oldest first. Of one action, what was undone comes before what remains. */
export const inOrder = (entries: HistoryEntry[]) =>
  entries.toSorted(
    (a, b) => a.date.localeCompare(b.date) || a.action - b.action || Number(!a.undone) - Number(!b.undone),
  );

export async function toHistoryEntries<Table extends AnnotationTable>(
  db: Database,
  kind: Described<Table>,
  rows: AnnotationRow<Table>[],
): Promise<HistoryEntry[]> {
  const undos = await loadActions(
    db,
    rows.flatMap(({ undone_by }) => undone_by ?? []),
  );
  const counts = await countByAction(
    db,
    kind.table,
    rows.map(({ action }) => action),
  );
  const keyOf = (row: AnnotationRow<Table>) =>
    `${row.action} ${row.undone_by} ${row.created} ${row.actor} ${kind.describe(row).text}`;
  return groups(rows, keyOf).map(([, same]) => {
    const first = same[0] as AnnotationRow<Table>;
    const [undo, count] = [undos.get(first.undone_by ?? 0), counts.get(first.action)];
    return {
      action: first.action,
      kind: kind.name,
      ...kind.describe(first),
      messageIds: [...new Set(same.map(({ message_id }) => message_id))],
      mailCount: count?.all ?? same.length,
      remainingCount: count?.remaining ?? same.length,
      by: first.actor,
      date: toIso(first.created),
      undone: undo ? { by: undo.actor, date: toIso(undo.created) } : null,
    };
  });
}
