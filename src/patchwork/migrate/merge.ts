// Decides, field by field, whether Patchwork's value is taken. What it said last time tells who has changed a field since.
import { hash } from 'node:crypto';
import { loadMigrated, saveMigrated } from '../store/migrated.ts';
import type { Database } from '../../store/schema.ts';
import type { Migration } from './migration.ts';

/** Null stands for a field that nobody has set. */
type Value = string | boolean | null;

export interface Field {
  /** What has the field, such as "<id@example.org>". With `name`, it identifies the field from run to run. */
  of: string;
  name: string;
  theirs: Value;
  ours: Value;
}

/** Only equality matters, and a hash leaves nothing behind of a mail that is removed. */
const digest = (value: unknown) => hash('sha256', JSON.stringify(value), 'base64').slice(0, 22);
export const fieldKey = ({ list, project }: Migration, { of, name }: Pick<Field, 'of' | 'name'>) =>
  digest([list, project.link_name, of, name]);
const UNSET = digest(null);
const SHOWN_LENGTH = 80;
const show = (value: Value) => (value === null ? 'not set' : `"${String(value).slice(0, SHOWN_LENGTH)}"`);

/** Finds the fields that only Patchwork has changed. Once they are set, `remember` notes what Patchwork said. */
export async function planChanges<Each extends Field>(db: Database, migration: Migration, fields: Each[]) {
  const keyOf = (field: Field) => fieldKey(migration, field);
  const migrated = await loadMigrated(db, fields.map(keyOf));
  const agreed = fields.filter((field) => {
    const { of, name, theirs, ours } = field;
    const last = migrated.get(keyOf(field)) ?? UNSET;
    if (digest(theirs) === last) return false;
    if (ours === theirs || digest(ours) === last) return true;
    migration.report(
      'set-here',
      `kept the ${name} of ${of}: it is ${show(ours)} here, and ${show(theirs)} in Patchwork`,
    );
    return false;
  });
  return {
    changed: agreed.filter(({ ours, theirs }) => ours !== theirs),
    async remember(this: void, writer: Database) {
      for (const field of agreed) await saveMigrated(writer, keyOf(field), digest(field.theirs));
    },
  };
}

/** Does both at once, for a caller that sets the fields in the same transaction. */
export async function chooseChanges<Each extends Field>(db: Database, migration: Migration, fields: Each[]) {
  const { changed, remember } = await planChanges(db, migration, fields);
  await remember(db);
  return changed;
}
