// The history tables of what people set on patches. Rows are only ever appended.
import type { Selectable } from 'kysely';
import { insertRows } from '../chunks.ts';
import type { Database, Schema } from '../schema.ts';

const ANNOTATION_TABLES = ['decisions', 'checks', 'corrections'] as const;
export type AnnotationTable = (typeof ANNOTATION_TABLES)[number];

/** The columns that only one kind of annotation has. */
export type AnnotationValue<Table extends AnnotationTable> = Omit<
  Selectable<Schema[Table]>,
  'id' | 'message_id' | 'actor' | 'created'
>;
/** A value, with who set it and when. */
export type AnnotationEntry<Table extends AnnotationTable> = AnnotationValue<Table> & {
  actor: string;
  created: number;
};

export function insertAnnotations<Table extends AnnotationTable>(
  db: Database,
  table: Table,
  messageIds: string[],
  entry: AnnotationEntry<Table>,
): Promise<void> {
  // Kysely cannot check the columns of a table that is a type parameter.
  return insertRows(
    db,
    table,
    messageIds.map((message_id) => ({ ...entry, message_id }) as never),
  );
}

/** Returns a mail's annotations of one kind, oldest first. */
export async function loadAnnotations<Table extends AnnotationTable>(
  db: Database,
  table: Table,
  messageId: string,
): Promise<AnnotationEntry<Table>[]> {
  const rows = await db
    .selectFrom<AnnotationTable>(table)
    .selectAll()
    .where('message_id', '=', messageId)
    .orderBy('id')
    .execute();
  return rows as unknown as AnnotationEntry<Table>[];
}

export async function eraseAnnotations(db: Database, messageId: string): Promise<void> {
  for (const table of ANNOTATION_TABLES)
    await db.deleteFrom(table).where('message_id', '=', messageId).execute();
}
