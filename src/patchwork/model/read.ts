// Finds patches, covers, series, comments and checks as Patchwork's API sees them: once for each of their lists.
import { group, index } from 'd3-array';
import { findByMessageIds, loadLists, loadRows } from '../../store/index/messages.ts';
import { loadSeries } from '../../store/index/series.ts';
import { loadIdsOf } from '../store/ids.ts';
import { listIds, type Listing } from '../store/listing.ts';
import { loadComments } from '../store/mails.ts';
import { loadProjectFields, loadRelated, NO_PROJECT_FIELDS, type Listed } from '../store/project-fields.ts';
import type { Database } from '../../store/schema.ts';
import { loadAnnotations } from '../../store/tracking/annotations.ts';
import { loadLatestChecks } from '../../store/tracking/checks.ts';
import { loadDelegates } from '../../store/tracking/delegates.ts';
import { toCheckRecord, worstState } from '../../archive/read/check-record.ts';
import type { ProjectMail } from './project-mail.ts';
import { findMailById, isPull } from './ids.ts';

export {
  NUMBERED_STATES,
  orderFieldsOf,
  type Filter,
  type Listing,
  type Position,
} from '../store/listing.ts';

export type ProjectMailKind = 'patch' | 'cover' | 'series';

async function toProjectMails(db: Database, listed: Listed[]): Promise<ProjectMail[]> {
  const ids = new Set(listed.map(({ message_id }) => message_id));
  const rows = index(await findByMessageIds(db, ids), ({ message_id }) => message_id);
  return listed.flatMap(({ message_id, list }) => {
    const row = rows.get(message_id);
    return row ? { row, list } : [];
  });
}

/** A series is given as one of its mails. */
export async function listProjectMails(db: Database, kind: ProjectMailKind, listing: Listing) {
  const { rows, ...page } = await listIds(db, kind, listing);
  return {
    ...page,
    projectMails: await toProjectMails(
      db,
      rows.map(({ key, list }) => ({ message_id: key, list })),
    ),
  };
}

export async function listSenders(db: Database, listing: Listing) {
  const { rows, ...page } = await listIds(db, 'person', listing);
  return { ...page, senders: rows.map(({ key }) => key) };
}

export async function findProjectMail(
  db: Database,
  kind: ProjectMailKind,
  id: number,
): Promise<ProjectMail | undefined> {
  const projectMail = await findMailById(db, kind, id);
  return projectMail?.row.is_ignored && kind !== 'series' ? undefined : projectMail;
}

/** Adds to each mail what people set on it in its project. */
export async function withProjectFields(db: Database, projectMails: ProjectMail[]) {
  const projectFields = group(
    await loadProjectFields(
      db,
      projectMails.map(({ row }) => row.message_id),
    ),
    (each) => each.message_id,
  );
  return projectMails.map((projectMail) => ({
    ...projectMail,
    projectFields:
      projectFields.get(projectMail.row.message_id)?.find(({ list }) => list === projectMail.list) ??
      NO_PROJECT_FIELDS,
  }));
}

/** Adds to each patch all that people and CI systems have set on it. */
export async function withTracking(db: Database, projectMails: ProjectMail[]) {
  const messageIds = [...new Set(projectMails.map(({ row }) => row.message_id))];
  const patches = await withProjectFields(db, projectMails);
  const delegates = await loadDelegates(db, messageIds);
  const checks = group(await loadLatestChecks(db, messageIds), ({ message_id }) => message_id);
  const related = await loadRelated(
    db,
    patches.flatMap(({ projectFields }) => projectFields.relation ?? []),
  );
  const groups = group(
    await withProjectFields(db, await toProjectMails(db, related)),
    ({ projectFields }) => projectFields.relation,
  );
  return patches.map(({ row, list, projectFields }) => ({
    row,
    list,
    projectFields,
    commitRef: projectFields.commit_ref ?? (row.state_reason === 'landed' ? row.state_source : null),
    delegate: delegates.get(row.message_id)?.delegate ?? null,
    check: worstState((checks.get(row.message_id) ?? []).map(toCheckRecord)) ?? 'pending',
    related: (groups.get(projectFields.relation) ?? []).filter(
      (other) => other.row.id !== row.id || other.list !== list,
    ),
  }));
}

/** Adds to each series those of its mails that reached its list. */
export async function withMembers(db: Database, projectMails: ProjectMail[]) {
  const ids = new Set(projectMails.flatMap(({ row }) => row.series ?? []));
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
  return projectMails.map(({ row, list }) => {
    if (isPull(row)) return { row, list, cover: undefined, patches: [row], total: 1, isComplete: true };
    const onList = (bySeries.get(row.series) ?? []).filter(({ id }) =>
      lists.get(id)?.some((each) => each.list === list),
    );
    const patches = onList.filter(({ kind }) => kind === 'patch');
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

export async function listComments(db: Database, { row, list }: ProjectMail): Promise<ProjectMail[]> {
  return (await loadComments(db, row, list)).map((comment) => ({ row: comment, list }));
}

/** Finds a comment by its id, current or earlier. Only its parent tells it from another comment with that id. */
export async function findComment(
  db: Database,
  parent: ProjectMail,
  id: number,
): Promise<ProjectMail | undefined> {
  const comments = await listComments(db, parent);
  const ids = await loadIdsOf(
    db,
    comments.map(({ row }) => row.message_id),
  );
  const key = ids.find((each) => each.kind === 'comment' && each.id === id && each.list === parent.list)?.key;
  return comments.find(({ row }) => row.message_id === key);
}

export function listChecks(db: Database, { row }: ProjectMail) {
  return loadAnnotations(db, 'checks', { messageIds: [row.message_id] });
}
