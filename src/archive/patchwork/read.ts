// Finds patches, covers, series, comments and checks as Patchwork's API sees them: once for each of their lists.
import { group, index } from 'd3-array';
import { findByMessageIds, loadLists, loadRows } from '../../store/index/messages.ts';
import { loadSeries } from '../../store/index/series.ts';
import { loadIdsOf } from '../../store/patchwork/ids.ts';
import { listIds, type Listing } from '../../store/patchwork/listing.ts';
import { loadComments } from '../../store/patchwork/mails.ts';
import { loadMarks, loadRelated, NO_MARKS, type Listed } from '../../store/patchwork/marks.ts';
import type { Database } from '../../store/schema.ts';
import { loadAnnotations } from '../../store/tracking/annotations.ts';
import { loadLatestChecks } from '../../store/tracking/checks.ts';
import { loadDelegates } from '../../store/tracking/delegates.ts';
import { toCheckRecord, worstState } from '../tracking/check-record.ts';
import type { Entry } from './entries.ts';
import { findMailById, isPull } from './ids.ts';

export {
  NUMBERED_STATES,
  orderFieldsOf,
  type Filter,
  type Listing,
  type Position,
} from '../../store/patchwork/listing.ts';

export type EntryKind = 'patch' | 'cover' | 'series';

async function toEntries(db: Database, listed: Listed[]): Promise<Entry[]> {
  const ids = new Set(listed.map(({ message_id }) => message_id));
  const rows = index(await findByMessageIds(db, ids), ({ message_id }) => message_id);
  return listed.flatMap(({ message_id, list }) => {
    const row = rows.get(message_id);
    return row ? { row, list } : [];
  });
}

/** The entry of a series is one of its mails. */
export async function listEntries(db: Database, kind: EntryKind, listing: Listing) {
  const { rows, ...page } = await listIds(db, kind, listing);
  return {
    ...page,
    entries: await toEntries(
      db,
      rows.map(({ key, list }) => ({ message_id: key, list })),
    ),
  };
}

export async function listSenders(db: Database, listing: Listing) {
  const { rows, ...page } = await listIds(db, 'person', listing);
  return { ...page, senders: rows.map(({ key }) => key) };
}

export async function findEntry(db: Database, kind: EntryKind, id: number): Promise<Entry | undefined> {
  const entry = await findMailById(db, kind, id);
  return entry?.row.is_ignored && kind !== 'series' ? undefined : entry;
}

/** Adds its marks to each entry. */
export async function withMarks(db: Database, entries: Entry[]) {
  const marks = group(
    await loadMarks(
      db,
      entries.map(({ row }) => row.message_id),
    ),
    (each) => each.message_id,
  );
  return entries.map((entry) => ({
    ...entry,
    marks: marks.get(entry.row.message_id)?.find(({ list }) => list === entry.list) ?? NO_MARKS,
  }));
}

/** Adds to each patch all that people and CI systems have set on it. */
export async function withTracking(db: Database, entries: Entry[]) {
  const messageIds = [...new Set(entries.map(({ row }) => row.message_id))];
  const patches = await withMarks(db, entries);
  const delegates = await loadDelegates(db, messageIds);
  const checks = group(await loadLatestChecks(db, messageIds), ({ message_id }) => message_id);
  const related = await loadRelated(
    db,
    patches.flatMap(({ marks }) => marks.relation ?? []),
  );
  const groups = group(await withMarks(db, await toEntries(db, related)), ({ marks }) => marks.relation);
  return patches.map(({ row, list, marks }) => ({
    row,
    list,
    marks,
    commitRef: marks.commit_ref ?? (row.state_reason === 'landed' ? row.state_source : null),
    delegate: delegates.get(row.message_id)?.delegate ?? null,
    check: worstState((checks.get(row.message_id) ?? []).map(toCheckRecord)) ?? 'pending',
    related: (groups.get(marks.relation) ?? []).filter(
      (other) => other.row.id !== row.id || other.list !== list,
    ),
  }));
}

/** Adds to each series those of its mails that reached its list. */
export async function withMembers(db: Database, entries: Entry[]) {
  const ids = new Set(entries.flatMap(({ row }) => row.series ?? []));
  const series = index(await loadSeries(db, ids), ({ id }) => id);
  const members = (await loadRows(db, 'series', ids))
    .filter(({ replaced, is_ignored }) => !replaced && !is_ignored)
    .sort((a, b) => (a.position ?? 0) - (b.position ?? 0));
  const lists = group(
    await loadLists(
      db,
      members.map(({ id }) => id),
    ),
    ({ message }) => message,
  );
  const bySeries = group(members, (row) => row.series);
  return entries.map(({ row, list }) => {
    if (isPull(row)) return { row, list, cover: undefined, patches: [row], total: 1, isComplete: true };
    const onList = (bySeries.get(row.series) ?? []).filter(({ id }) =>
      lists.get(id)?.some((each) => each.list === list),
    );
    const patches = onList.filter(({ kind }) => kind !== 'cover');
    const { total, present = 0, complete } = series.get(row.series ?? 0) ?? {};
    return {
      row,
      list,
      cover: onList.find(({ kind }) => kind === 'cover'),
      patches,
      total: total ?? present,
      isComplete: !!complete && patches.length >= present,
    };
  });
}

export async function listComments(db: Database, { row, list }: Entry): Promise<Entry[]> {
  return (await loadComments(db, row, list)).map((comment) => ({ row: comment, list }));
}

/** Finds a comment by its id, current or earlier. Only its parent tells it from another comment with that id. */
export async function findComment(db: Database, parent: Entry, id: number): Promise<Entry | undefined> {
  const comments = await listComments(db, parent);
  const ids = await loadIdsOf(
    db,
    comments.map(({ row }) => row.message_id),
  );
  const key = ids.find((each) => each.kind === 'comment' && each.id === id && each.list === parent.list)?.key;
  return comments.find(({ row }) => row.message_id === key);
}

export function listChecks(db: Database, { row }: Entry) {
  return loadAnnotations(db, 'checks', { messageIds: [row.message_id] });
}
