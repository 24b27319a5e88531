// The history tables of what people set on patches. An undo marks a row, and only the removal of its mail deletes it.
import type { Selectable } from 'kysely';
import { inChunks, insertRows } from '../chunks.ts';
import type { ActionColumns } from '../durable-schema.ts';
import { precompiledBy } from '../precompiled.ts';
import type { Database, Schema } from '../schema.ts';

export type AnnotationTable =
  | 'decisions'
  | 'checks'
  | 'corrections'
  | 'delegations'
  | 'retests'
  | 'confirmations'
  | 'sender_confirmations'
  | 'moves';

/** The columns that only one kind of annotation has. */
export type AnnotationValue<Table extends AnnotationTable> = Omit<
  Selectable<Schema[Table]>,
  'id' | 'message_id' | 'actor' | 'created' | keyof ActionColumns
>;
/** A value, with who set it and when. */
export type AnnotationEntry<Table extends AnnotationTable> = AnnotationValue<Table> &
  ActionColumns & { actor: string; created: number };
export type AnnotationRow<Table extends AnnotationTable> = AnnotationEntry<Table> & {
  id: number;
  message_id: string;
};

export function insertAnnotations<Table extends AnnotationTable>(
  db: Database,
  table: Table,
  rows: (AnnotationEntry<Table> & { message_id: string })[],
): Promise<void> {
  // Kysely cannot check the columns of a table that is a type parameter.
  return insertRows(db, table, rows as never[]);
}

const selectByAction = precompiledBy((db, table: AnnotationTable, actions: number[]) =>
  db.selectFrom(table).selectAll().where('action', 'in', actions),
);
const selectByMail = precompiledBy((db, table: AnnotationTable, messageIds: string[]) =>
  db.selectFrom(table).selectAll().where('message_id', 'in', messageIds),
);

/** Returns the annotations of one kind on these mails, or by these actions, oldest first. */
export async function loadAnnotations<Table extends AnnotationTable>(
  db: Database,
  table: Table,
  of: { messageIds: string[] } | { actions: number[] },
): Promise<AnnotationRow<Table>[]> {
  const rows =
    'actions' in of
      ? await selectByAction(db, table, of.actions)
      : await selectByMail(db, table, new Set(of.messageIds));
  return (rows as unknown as AnnotationRow<Table>[]).sort((a, b) => a.id - b.id);
}

/** Loads the newest annotation of each mail, leaving out those that were undone. */
export async function loadLatestAnnotations<Table extends AnnotationTable>(
  db: Database,
  table: Table,
  messageIds: string[],
): Promise<Map<string, AnnotationRow<Table>>> {
  const rows = await loadAnnotations(db, table, { messageIds });
  return new Map(rows.filter(({ undone_by }) => undone_by === null).map((row) => [row.message_id, row]));
}

/** Counts the mails on which each of these actions set something of one kind, and those where it is not undone. */
export async function countByAction(db: Database, table: AnnotationTable, actions: number[]) {
  const rows = await inChunks(new Set(actions), (chunk) =>
    db
      .selectFrom(table)
      .select(({ fn }) => [
        'action',
        fn.count<number>('message_id').distinct().as('all'),
        fn.count<number>('message_id').distinct().filterWhere('undone_by', 'is', null).as('remaining'),
      ])
      .where('action', 'in', chunk)
      .groupBy('action'),
  );
  return new Map(rows.map(({ action, ...counts }) => [action, counts]));
}

export async function markUndone(
  db: Database,
  table: AnnotationTable,
  ids: number[],
  undone_by: number,
): Promise<void> {
  await inChunks(ids, (chunk) => db.updateTable(table).set({ undone_by }).where('id', 'in', chunk));
}
