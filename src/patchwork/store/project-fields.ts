// What people set on patches, comments, projects and users through Patchwork's API.
import { inChunks } from '../../store/chunks.ts';
import { isOnList } from '../../store/read/on-list.ts';
import type { Database } from '../../store/schema.ts';
import type { PatchworkTables } from './schema.ts';

export type ProjectFieldsRow = PatchworkTables['patchwork_fields'];
/** A mail in one project. */
export type Listed = Pick<ProjectFieldsRow, 'message_id' | 'list'>;
export type ProfileKind = PatchworkTables['patchwork_profiles']['kind'];

export const NO_PROJECT_FIELDS = {
  archived: 0,
  commit_ref: null,
  pull_url: null,
  relation: null,
  addressed: null,
} as const;

export function loadProjectFields(db: Database, messageIds: Iterable<string>): Promise<ProjectFieldsRow[]> {
  return inChunks(new Set(messageIds), (chunk) =>
    db.selectFrom('patchwork_fields').selectAll().where('message_id', 'in', chunk),
  );
}

export function loadRelated(db: Database, relations: Iterable<number>): Promise<ProjectFieldsRow[]> {
  return inChunks(new Set(relations), (chunk) =>
    db
      .selectFrom('patchwork_fields')
      .selectAll()
      .where('relation', 'in', chunk)
      .where(isOnList('patchwork_fields.message_id', 'patchwork_fields.list')),
  );
}

export async function saveProjectFields(
  db: Database,
  { message_id, list }: Listed,
  change: Partial<ProjectFieldsRow>,
) {
  await db
    .insertInto('patchwork_fields')
    .values({ ...NO_PROJECT_FIELDS, message_id, list, ...change })
    .onConflict((conflict) => conflict.columns(['message_id', 'list']).doUpdateSet(change))
    .execute();
}

export function loadProfileRows(db: Database, kind: ProfileKind, keys: Iterable<string>) {
  return inChunks(new Set(keys), (chunk) =>
    db.selectFrom('patchwork_profiles').selectAll().where('kind', '=', kind).where('key', 'in', chunk),
  );
}

export async function saveProfileRow(
  db: Database,
  kind: ProfileKind,
  key: string,
  json: string,
): Promise<void> {
  await db
    .insertInto('patchwork_profiles')
    .values({ kind, key, json })
    .onConflict((conflict) => conflict.columns(['key', 'kind']).doUpdateSet({ json }))
    .execute();
}
