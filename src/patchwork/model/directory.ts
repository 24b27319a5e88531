// Loads all that answers say of some mails, in a fixed number of queries and without parsing any.
import { group, index } from 'd3-array';
import { loadRows } from '../../store/index/messages.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { loadSeriesIds } from '../store/ids.ts';
import { loadSenders, loadSummaries } from '../store/mails.ts';
import { isPull, loadCurrentIds, seriesKeyOf } from './ids.ts';
import { loadProfiles } from './profiles.ts';
import { listProjects } from './projects.ts';
import { listUsers } from './users.ts';

export interface Wanted {
  mails?: MessageRow[];
  senders?: string[];
  /** The row ids of checks. */
  checks?: number[];
}

/** It also holds the key mail of each mail's series, and all projects and users, which are few. */
export async function loadDirectory(db: Database, { mails: named = [], senders = [], checks = [] }: Wanted) {
  const series = named.flatMap((row) => row.series ?? []);
  const loaded = new Set(named.map(({ id }) => id));
  const mails = [
    ...named,
    ...(await loadRows(
      db,
      'id',
      series.filter((id) => !loaded.has(id)),
    )),
  ];
  const people = [...senders, ...mails.map(({ sender }) => sender)];
  const lists = await listProjects(db);
  const keys = [...lists, ...people, ...mails.map(({ message_id }) => message_id), ...checks.map(String)];
  const seriesIds = group(await loadSeriesIds(db, series), (row) => row.series);
  const idOf = await loadCurrentIds(db, keys);
  return {
    idOf,
    seriesIdOf: (row: MessageRow, list: string) =>
      isPull(row)
        ? idOf('series', row.message_id, list)
        : seriesIds.get(row.series)?.find((id) => id.list === list)?.id,
    keyMails: new Map(mails.flatMap((row) => (row.id === seriesKeyOf(row) ? [[row.id, row] as const] : []))),
    summaries: index(
      await loadSummaries(
        db,
        mails.map(({ id }) => id),
      ),
      ({ message }) => message,
    ),
    senders: await loadSenders(db, people),
    lists,
    projects: await loadProfiles(db, 'project', lists),
    users: index(await listUsers(db), ({ name }) => name),
  };
}

export type Directory = Awaited<ReturnType<typeof loadDirectory>>;
