import { group } from 'd3-array';
import { loadLists } from '../../store/index/messages.ts';
import type { Database, MessageRow } from '../../store/schema.ts';

/** A mail in one project. */
export interface ProjectMail {
  row: MessageRow;
  list: string;
}

/** Gives each of these mails once on each of its lists, in order. An ignored mail is in no project. */
export async function inProjects(db: Database, rows: MessageRow[]): Promise<ProjectMail[]> {
  const byId = new Map(rows.flatMap((row) => (row.is_ignored ? [] : [[row.id, row]])));
  const lists = group(await loadLists(db, [...byId.keys()]), ({ message }) => message);
  return [...byId.values()].flatMap((row) => (lists.get(row.id) ?? []).map(({ list }) => ({ row, list })));
}
