import { inChunks } from '../../store/chunks.ts';
import type { Database } from '../../store/schema.ts';

export async function loadMigrated(db: Database, fields: string[]): Promise<Map<string, string>> {
  const rows = await inChunks(fields, (chunk) =>
    db.selectFrom('patchwork_migrated').selectAll().where('field', 'in', chunk),
  );
  return new Map(rows.map(({ field, value }) => [field, value]));
}

export async function saveMigrated(db: Database, field: string, value: string): Promise<void> {
  await db
    .insertInto('patchwork_migrated')
    .values({ field, value })
    .onConflict((conflict) => conflict.column('field').doUpdateSet({ value }))
    .execute();
}
