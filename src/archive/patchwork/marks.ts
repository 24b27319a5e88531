// Marks are what people set on a patch or a comment in one project. Unlike a state, they do not hold on its other lists.
import { MAX_FIELD_LENGTH } from '../../patch/patchwork.ts';
import { loadMarks, NO_MARKS, saveMarks, type Listed, type MarksRow } from '../../store/patchwork/marks.ts';
import { bit, type Database } from '../../store/schema.ts';
import { requireList, type Actor } from '../tracking/action.ts';
import { requireText } from '../tracking/validate.ts';

/** A field that is left out stays as it is. */
export interface Marks {
  archived?: boolean;
  commitRef?: string | null;
  pullUrl?: string | null;
  /** This is for a comment. Null means that it asks for nothing. */
  addressed?: boolean | null;
}

export async function readMarks(db: Database, { message_id, list }: Listed): Promise<MarksRow> {
  const stored = (await loadMarks(db, [message_id])).find((row) => row.list === list);
  return stored ?? { ...NO_MARKS, message_id, list };
}

/** Returns whether anything changed. It needs a transaction. */
export async function setMarks(db: Database, mail: Listed, marks: Marks, by: Actor): Promise<boolean> {
  const { archived, commitRef, pullUrl, addressed } = marks;
  requireList(by, [mail.list], `<${mail.message_id}>`);
  requireText('the commit reference', commitRef, MAX_FIELD_LENGTH);
  requireText('the pull URL', pullUrl, MAX_FIELD_LENGTH);
  const change = {
    ...(archived !== undefined && { archived: bit(archived) }),
    ...(commitRef !== undefined && { commit_ref: commitRef || null }),
    ...(pullUrl !== undefined && { pull_url: pullUrl || null }),
    ...(addressed !== undefined && { addressed: addressed === null ? null : bit(addressed) }),
  };
  const stored = await readMarks(db, mail);
  const differs = Object.entries(change).some(
    ([column, value]) => stored[column as keyof MarksRow] !== value,
  );
  if (differs) await saveMarks(db, mail, change);
  return differs;
}
