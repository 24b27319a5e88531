// What people set on patches, comments, projects and users through Patchwork's API.
import { inChunks } from '../chunks.ts';
import { isOnList } from '../read/on-list.ts';
import type { Database } from '../schema.ts';
import type { PatchworkTables } from './schema.ts';

export type MarksRow = PatchworkTables['patchwork_marks'];
/** A mail in one project. */
export type Listed = Pick<MarksRow, 'message_id' | 'list'>;
export type ProfileKind = PatchworkTables['patchwork_profiles']['kind'];

export const NO_MARKS = {
  archived: 0,
  commit_ref: null,
  pull_url: null,
  relation: null,
  addressed: null,
} as const;

export function loadMarks(db: Database, messageIds: Iterable<string>): Promise<MarksRow[]> {
  return inChunks(new Set(messageIds), (chunk) =>
    db.selectFrom('patchwork_marks').selectAll().where('message_id', 'in', chunk),
  );
}

export function loadRelated(db: Database, relations: Iterable<number>): Promise<MarksRow[]> {
  return inChunks(new Set(relations), (chunk) =>
    db
      .selectFrom('patchwork_marks')
      .selectAll()
      .where('relation', 'in', chunk)
      .where(isOnList('patchwork_marks.message_id', 'patchwork_marks.list')),
  );
}

export async function saveMarks(db: Database, { message_id, list }: Listed, change: Partial<MarksRow>) {
  await db
    .insertInto('patchwork_marks')
    .values({ ...NO_MARKS, message_id, list, ...change })
    .onConflict((conflict) => conflict.columns(['message_id', 'list']).doUpdateSet(change))
    .execute();
}

export async function eraseMarks(db: Database, messageId: string): Promise<void> {
  await db.deleteFrom('patchwork_marks').where('message_id', '=', messageId).execute();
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
