// Project fields are what people set on a patch or a comment in one project. Unlike a state, they do not hold on its other lists.
import { MAX_FIELD_LENGTH } from '../mail/summary.ts';
import {
  loadProjectFields,
  NO_PROJECT_FIELDS,
  saveProjectFields,
  type Listed,
  type ProjectFieldsRow,
} from '../store/project-fields.ts';
import { bit, type Database } from '../../store/schema.ts';
import { requireList, type Actor } from '../../archive/tracking/action.ts';
import { requireText } from '../../archive/tracking/validate.ts';

/** A field that is left out stays as it is. */
export interface ProjectFields {
  archived?: boolean;
  commitRef?: string | null;
  pullUrl?: string | null;
  /** This is for a comment. Null means that it asks for nothing. */
  addressed?: boolean | null;
}

export async function readProjectFields(
  db: Database,
  { message_id, list }: Listed,
): Promise<ProjectFieldsRow> {
  const stored = (await loadProjectFields(db, [message_id])).find((row) => row.list === list);
  return stored ?? { ...NO_PROJECT_FIELDS, message_id, list };
}

/** Returns whether anything changed. It needs a transaction. */
export async function setProjectFields(
  db: Database,
  mail: Listed,
  projectFields: ProjectFields,
  by: Actor,
): Promise<boolean> {
  const { archived, commitRef, pullUrl, addressed } = projectFields;
  requireList(by, [mail.list], `<${mail.message_id}>`);
  requireText('the commit reference', commitRef, MAX_FIELD_LENGTH);
  requireText('the pull URL', pullUrl, MAX_FIELD_LENGTH);
  const change = {
    ...(archived !== undefined && { archived: bit(archived) }),
    ...(commitRef !== undefined && { commit_ref: commitRef || null }),
    ...(pullUrl !== undefined && { pull_url: pullUrl || null }),
    ...(addressed !== undefined && { addressed: addressed === null ? null : bit(addressed) }),
  };
  const stored = await readProjectFields(db, mail);
  const differs = Object.entries(change).some(
    ([column, value]) => stored[column as keyof ProjectFieldsRow] !== value,
  );
  if (differs) await saveProjectFields(db, mail, change);
  return differs;
}
