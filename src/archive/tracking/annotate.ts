// The one path for what a person or a CI system sets on a patch. Each kind has a file beside this one.
import { loadRows } from '../../store/index/messages.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import {
  insertAnnotations,
  loadAnnotations,
  type AnnotationEntry,
  type AnnotationTable,
  type AnnotationValue,
} from '../../store/tracking/annotations.ts';
import type { NewEvent } from '../events/event-log.ts';
import { requireWritable, type Action } from './action.ts';
import { toHistoryEntries, type Described } from './history-entry.ts';
import { Conflict } from './refusals.ts';
import { resolveTargets, type AnnotationTarget } from './targets.ts';

/** Something that can be set on a patch, such as a state or a check. */
export interface AnnotationKind<Table extends AnnotationTable, Input, PublicRecord> extends Described<Table> {
  /** Turns input into the columns to store, or throws `BadInput`. */
  parse(input: Input): AnnotationValue<Table>;
  /** Narrows the mails of a whole series to those that the value is meant for. By default it is for all. */
  withinSeries?(mails: MessageRow[], value: AnnotationValue<Table>): MessageRow[];
  /** The columns that differ when it is set on a whole series. */
  onSeries?: Partial<AnnotationValue<Table>>;
  /** The other mails that the value changes, which the actor must also be allowed to write on. */
  alsoChanges?(db: Database, mails: MessageRow[], value: AnnotationValue<Table>): Promise<MessageRow[]>;
  /** Updates what follows from an entry that was just stored, and returns the events to log. */
  apply(action: Action, mails: MessageRow[], entry: AnnotationEntry<Table>): Promise<NewEvent[]>;
  /** Does the same for an entry that was just marked as undone. A kind that lacks this cannot be undone. */
  revert?(action: Action, mails: MessageRow[], entry: AnnotationEntry<Table>): Promise<NewEvent[]>;
  /** An entry as the API and the CLI show it. */
  toRecord(entry: AnnotationEntry<Table>): PublicRecord;
}

export const messageIdsOf = (mails: MessageRow[]) => mails.map(({ message_id }) => message_id);

/** Loads these mails again, in the same order. */
export async function reload(db: Database, mails: MessageRow[]): Promise<MessageRow[]> {
  const updated = new Map(
    (
      await loadRows(
        db,
        'id',
        mails.map(({ id }) => id),
      )
    ).map((row) => [row.id, row]),
  );
  return mails.map((row) => updated.get(row.id) ?? row);
}

async function requireNothingUnseen<Table extends AnnotationTable>(
  { db, lastAction }: Action,
  kind: Described<Table>,
  messageIds: string[],
): Promise<void> {
  if (lastAction === undefined) return;
  const unseen = (await loadAnnotations(db, kind.table, { messageIds })).filter(
    ({ action, undone_by }) => (undone_by ?? action ?? 0) > lastAction,
  );
  if (unseen.length > 0) throw new Conflict(await toHistoryEntries(db, kind, unseen));
}

/** Stores an annotation and logs its events. Returns its record, and the mails as they are afterwards. */
export async function annotate<Table extends AnnotationTable, Input, PublicRecord>(
  action: Action,
  kind: AnnotationKind<Table, Input, PublicRecord>,
  targets: AnnotationTarget[],
  input: Input,
): Promise<{ record: PublicRecord; mails: MessageRow[] }> {
  const { db } = action;
  const value = kind.parse(input);
  const entry = { ...value, actor: action.by, created: action.now, action: action.id, undone_by: null };
  const named = new Map<number, MessageRow>();
  const chosen = new Map<number, { mail: MessageRow; isSeries: boolean }>();
  for (const { mails, isSeries } of await resolveTargets(db, targets)) {
    for (const mail of mails) named.set(mail.id, mail);
    for (const mail of isSeries ? (kind.withinSeries?.(mails, value) ?? mails) : mails)
      if (!chosen.has(mail.id)) chosen.set(mail.id, { mail, isSeries });
  }
  const mails = [...chosen.values()].map(({ mail }) => mail);
  await requireWritable(action, [...named.values(), ...((await kind.alsoChanges?.(db, mails, value)) ?? [])]);
  await requireNothingUnseen(action, kind, messageIdsOf(mails));

  const rows = [...chosen.values()].map(({ mail, isSeries }) => ({
    ...entry,
    ...(isSeries && kind.onSeries),
    message_id: mail.message_id,
  }));
  await insertAnnotations(db, kind.table, rows);
  await action.events.add(await kind.apply(action, mails, entry));
  return { record: kind.toRecord(entry), mails: await reload(db, [...named.values()]) };
}

/** Everything of one kind that was ever set on a mail, oldest first. */
export async function readAnnotations<Table extends AnnotationTable, Input, PublicRecord>(
  db: Database,
  kind: AnnotationKind<Table, Input, PublicRecord>,
  row: MessageRow,
): Promise<PublicRecord[]> {
  const entries = await loadAnnotations(db, kind.table, { messageIds: [row.message_id] });
  return entries.map((entry) => kind.toRecord(entry));
}
