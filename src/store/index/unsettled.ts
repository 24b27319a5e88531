import { insertMissingRows } from '../chunks.ts';
import type { Database, Schema } from '../schema.ts';

export function addUnsettled(db: Database, rows: Schema['unsettled'][]): Promise<void> {
  return insertMissingRows(db, 'unsettled', rows);
}

export function takeUnsettled(db: Database): Promise<Schema['unsettled'][]> {
  return db.deleteFrom('unsettled').returningAll().execute();
}
