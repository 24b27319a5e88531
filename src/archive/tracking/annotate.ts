// The one path for what a person or a CI system sets on a patch. Each kind has a file beside this one.
import type { Store } from '../../store/dialect/dialect.ts';
import { loadRows } from '../../store/index/messages.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import {
  insertAnnotations,
  loadAnnotations,
  type AnnotationEntry,
  type AnnotationTable,
  type AnnotationValue,
} from '../../store/tracking/annotations.ts';
import { BadInput } from '../errors.ts';
import type { NewEvent } from '../events/event-log.ts';
import { requireMail } from '../read/mail.ts';
import { loadSeriesMails } from '../read/series-mbox.ts';
import { inTransaction, type Transaction } from '../transaction.ts';

export interface AnnotationTarget {
  messageId: string;
  /** A cover always stands for its whole series, whatever this says. */
  wholeSeries: boolean;
}

/** Something that can be set on a patch, such as a state or a check. */
export interface AnnotationKind<Table extends AnnotationTable, Input, PublicRecord> {
  /** The table that keeps its history. */
  table: Table;
  /** Turns input into the columns to store, or throws `BadInput`. */
  parse(input: Input): AnnotationValue<Table>;
  /** Narrows the mails of a whole series to those that the value is meant for. By default it is for all. */
  withinSeries?(mails: MessageRow[], value: AnnotationValue<Table>): MessageRow[];
  /** Updates what follows from an entry that was just stored, and returns the events to log. */
  apply(tx: Transaction, mails: MessageRow[], entry: AnnotationEntry<Table>): Promise<NewEvent[]>;
  /** An entry as the API and the CLI show it. */
  toRecord(entry: AnnotationEntry<Table>): PublicRecord;
}

/** Only patches, covers and pull requests have a state and can be annotated. */
export function requireTracked(row: MessageRow): void {
  if (row.state === null)
    throw new BadInput(
      `expected a patch, cover or pull request, but <${row.message_id}> is of the kind "${row.kind}"`,
    );
}

async function findTargets(
  db: Database,
  { messageId, wholeSeries }: AnnotationTarget,
): Promise<{ mails: MessageRow[]; isSeries: boolean }> {
  const row = await requireMail(db, messageId);
  requireTracked(row);
  if (row.series === null || !(wholeSeries || row.kind === 'cover')) return { mails: [row], isSeries: false };
  const members = await loadSeriesMails(db, row);
  return { mails: members.flatMap((member) => (member.row.replaced ? [] : member.row)), isSeries: true };
}

/** Stores an annotation and logs its events. Returns its record, and the mails as they are afterwards. */
export async function annotate<Table extends AnnotationTable, Input, PublicRecord>(
  store: Store,
  kind: AnnotationKind<Table, Input, PublicRecord>,
  target: AnnotationTarget,
  input: Input,
  by: string,
): Promise<{ record: PublicRecord; mails: MessageRow[] }> {
  const value = kind.parse(input);
  return inTransaction(store, async (tx) => {
    const { mails, isSeries } = await findTargets(tx.db, target);
    const chosen = isSeries ? (kind.withinSeries?.(mails, value) ?? mails) : mails;
    const entry = { ...value, actor: by, created: tx.now };
    await insertAnnotations(
      tx.db,
      kind.table,
      chosen.map(({ message_id }) => message_id),
      entry,
    );
    await tx.events.add(await kind.apply(tx, chosen, entry));
    const updated = new Map(
      (
        await loadRows(
          tx.db,
          'id',
          mails.map(({ id }) => id),
        )
      ).map((row) => [row.id, row]),
    );
    return { record: kind.toRecord(entry), mails: mails.map((row) => updated.get(row.id) ?? row) };
  });
}

/** Everything of one kind that was ever set on a mail, oldest first. */
export async function readHistory<Table extends AnnotationTable, Input, PublicRecord>(
  db: Database,
  kind: AnnotationKind<Table, Input, PublicRecord>,
  row: MessageRow,
): Promise<PublicRecord[]> {
  return (await loadAnnotations(db, kind.table, row.message_id)).map((entry) => kind.toRecord(entry));
}
