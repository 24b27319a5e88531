// A profile holds what Patchwork knows of a project or a user beyond a list's or a token's name, under Patchwork's names.
import { loadProfileRows, saveProfileRow, type ProfileKind } from '../store/project-fields.ts';
import type { Database } from '../../store/schema.ts';
import { giveIds } from './ids.ts';

export interface Profiles {
  project: {
    name?: string;
    /** The link name that it had in Patchwork, if that is not the list's name. Both then find it. */
    link_name?: string;
    list_id?: string;
    list_email?: string;
    web_url?: string;
    scm_url?: string;
    webscm_url?: string;
    list_archive_url?: string | null;
    list_archive_url_format?: string | null;
    commit_url_format?: string;
  };
  user: {
    first_name?: string;
    last_name?: string;
    /** The address of the user's token outranks this. */
    email?: string;
    settings?: { send_email?: boolean; items_per_page?: number; show_ids?: boolean };
  };
}

export async function loadProfiles<Kind extends ProfileKind>(
  db: Database,
  kind: Kind,
  keys: Iterable<string>,
) {
  const rows = await loadProfileRows(db, kind, keys);
  return new Map(rows.map(({ key, json }) => [key, JSON.parse(json) as Profiles[Kind]]));
}

/** Sets these fields of the list or user named `key`, and returns whether anything changed. It needs a transaction. */
export async function setProfile<Kind extends ProfileKind>(
  db: Database,
  kind: Kind,
  key: string,
  fields: Profiles[Kind],
): Promise<boolean> {
  await giveIds(db, [{ kind, key, list: '' }]);
  const stored = (await loadProfiles(db, kind, [key])).get(key) ?? {};
  const given = Object.entries(fields).filter(([, value]) => value !== undefined);
  const json = JSON.stringify({ ...stored, ...Object.fromEntries(given) });
  if (json === JSON.stringify(stored)) return false;
  await saveProfileRow(db, kind, key, json);
  return true;
}
