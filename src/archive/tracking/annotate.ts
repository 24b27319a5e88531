// The one path for what a person or a CI system sets on a patch. Each kind has a file beside this one.
import { loadRows } from '../../store/index/messages.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import {
  insertAnnotations,
  loadAnnotations,
  type AnnotationEntry,
  type AnnotationRow,
  type AnnotationTable,
  type AnnotationValue,
} from '../../store/tracking/annotations.ts';
import { requireWritable, type Action } from './action.ts';
import type { Described } from './history-entry.ts';
import { resolveTargets, type AnnotationTarget } from './targets.ts';

type NewRow<Table extends AnnotationTable> = AnnotationValue<Table> & { message_id: string };

/** Something that can be set on a patch, such as a state or a check. */
export interface AnnotationKind<Table extends AnnotationTable, Input, PublicRecord> extends Described<Table> {
  /** Turns input into the columns to store, or throws `BadInput`. */
  parse(input: Input): AnnotationValue<Table>;
  /** Narrows the mails of a whole series to those that the value is meant for. By default it is for all. */
  withinSeries?(mails: MessageRow[], value: AnnotationValue<Table>): MessageRow[];
  /** The columns that differ when it is set on a whole series. */
  onSeries?: Partial<AnnotationValue<Table>>;
  /** The other mails that these rows change, which the actor must also be allowed to write on. */
  alsoChanges?(db: Database, rows: NewRow<Table>[]): Promise<MessageRow[]>;
  /** Marks and reports what follows from an entry that was just stored. */
  apply(action: Action, mails: MessageRow[], entry: AnnotationEntry<Table>): Promise<void> | void;
  /** Does the same for an entry that was just marked as undone. A kind that lacks this cannot be undone. */
  revert?(action: Action, mails: MessageRow[], entry: AnnotationEntry<Table>): Promise<void> | void;
  /** Whether two entries on one mail set the same thing. By default they do. */
  setsSame?(one: AnnotationValue<Table>, other: AnnotationValue<Table>): boolean;
  /** Whether an entry says one thing of all its mails together, so that it cannot be undone on only some. */
  isIndivisible?(value: AnnotationValue<Table>): boolean;
  /** An entry as the API and the CLI show it. */
  toRecord(entry: AnnotationEntry<Table>): PublicRecord;
}

export type AnyKind = AnnotationKind<AnnotationTable, never, unknown>;

export const markMails = (action: Action, mails: MessageRow[]) => action.marks().addMails(mails);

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

/** What a write is about to store of one kind. */
export interface Plan<Table extends AnnotationTable> {
  kind: AnnotationKind<Table, never, unknown>;
  value: AnnotationValue<Table>;
  /** All mails that the write is about, and those of them that get a row. */
  named: MessageRow[];
  mails: MessageRow[];
  rows: NewRow<Table>[];
  /** Recognises the same write when it has no rows, because it left nothing to do the first time. */
  wasMeant?(this: void, row: AnnotationRow<Table>): boolean;
}

export type AnyPlan = Plan<AnnotationTable>;

/** Finds the mails that input is meant for, and checks that the actor may write on them. */
export async function planAnnotation<Table extends AnnotationTable, Input>(
  action: Action,
  kind: AnnotationKind<Table, Input, unknown>,
  targets: AnnotationTarget[],
  input: Input,
): Promise<Plan<Table>> {
  const value = kind.parse(input);
  const named = new Map<number, MessageRow>();
  const chosen = new Map<number, { mail: MessageRow; isSeries: boolean }>();
  for (const { mails, isSeries } of await resolveTargets(action.db, targets)) {
    for (const mail of mails) named.set(mail.id, mail);
    for (const mail of isSeries ? (kind.withinSeries?.(mails, value) ?? mails) : mails)
      if (!chosen.has(mail.id)) chosen.set(mail.id, { mail, isSeries });
  }
  await requireWritable(action, [...named.values()]);
  const rows = [...chosen.values()].map(({ mail, isSeries }) => ({
    ...value,
    ...(isSeries && kind.onSeries),
    message_id: mail.message_id,
  }));
  return {
    kind,
    value,
    named: [...named.values()],
    mails: [...chosen.values()].map(({ mail }) => mail),
    rows,
  };
}

export function toEntry<Value extends object>({ by, now, id }: Action, value: Value) {
  return { ...value, actor: by, created: now, action: id, undone_by: null };
}

/** Stores the rows of a plan, and settles its series. */
export async function carryOut<Table extends AnnotationTable>(
  action: Action,
  { kind, value, mails, rows }: Plan<Table>,
): Promise<void> {
  await insertAnnotations(
    action.db,
    kind.table,
    rows.map((row) => toEntry(action, row)),
  );
  await kind.apply(action, mails, toEntry(action, value));
  await action.settle();
}

/** Stores an annotation, whatever came before it. Returns its record, and the mails as they are afterwards. */
export async function annotate<Table extends AnnotationTable, Input, PublicRecord>(
  action: Action,
  kind: AnnotationKind<Table, Input, PublicRecord>,
  targets: AnnotationTarget[],
  input: Input,
): Promise<{ record: PublicRecord; mails: MessageRow[] }> {
  const plan = await planAnnotation(action, kind, targets, input);
  await carryOut(action, plan);
  return { record: kind.toRecord(toEntry(action, plan.value)), mails: await reload(action.db, plan.named) };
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
