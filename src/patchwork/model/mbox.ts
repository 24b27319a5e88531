import { analyse } from '../../patch/analyse.ts';
import { toPatchworkMail, toPatchworkPatch } from '../mail/mbox-entry.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { loadRows } from '../../store/index/messages.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { NotFound } from '../../archive/errors.ts';
import { inProjects } from './project-mail.ts';
import { readPortion } from '../../archive/read/downloads.ts';
import { isCounted, loadMailStatuses } from '../../archive/read/mail-status.ts';
import { readRaw } from '../../archive/read/mail.ts';
import { loadSeriesMails, subjectTagOf } from '../../archive/read/series-mbox.ts';
import { loadReplyFixes } from '../../archive/references/reply-fixes.ts';
import { idKindOf, loadCurrentIds } from './ids.ts';
import { isCurrentPatch } from '../../archive/settle/current-patch.ts';

/** The patches of a mail's series that one project has, in order. */
export async function loadProjectSeries(db: Database, row: MessageRow, list: string): Promise<MessageRow[]> {
  if (row.series === null) return [row];
  const patches = (await loadSeriesMails(db, row)).filter(isCurrentPatch).map((patch) => patch.row);
  return (await inProjects(db, patches)).flatMap((entry) => (entry.list === list ? entry.row : []));
}

/** A patch, after those of its series that come before it. */
export async function withDependencies(db: Database, row: MessageRow, list: string): Promise<MessageRow[]> {
  const series = row.series === null ? [] : await loadProjectSeries(db, row, list);
  return [...series.filter(({ position }) => (position ?? 0) < (row.position ?? 0)), row];
}

/** The first of these mails, each with its id in the project and with the reviews that replies gave it. */
export async function readPatchworkMboxPortion(
  { read: db }: Store,
  { list, ids }: { list: string; ids: number[] },
) {
  const rows = await loadRows(db, 'id', ids);
  const byId = new Map(rows.map((row) => [row.id, row]));
  const statusOf = await loadMailStatuses(db, rows);
  const fixesOf = await loadReplyFixes(db, rows);
  const idOf = await loadCurrentIds(
    db,
    rows.map(({ message_id }) => message_id),
  );
  return readPortion(ids, async (rowId) => {
    const row = byId.get(rowId);
    if (!row) throw new NotFound('a mail of this mbox has just been removed or replaced; try again');
    const raw = await readRaw(db, row.id);
    const analysis = await analyse(raw);
    const id = idOf(idKindOf(row), row.message_id, list);
    if (row.kind !== 'patch' || !analysis.patch) return toPatchworkMail(analysis, raw, id);
    const { reviews, series } = statusOf(row);
    return toPatchworkPatch(analysis, analysis.patch, {
      id,
      reviews: [...fixesOf(row), ...reviews.filter(isCounted)],
      defaultTag: subjectTagOf(row, series?.total),
    });
  });
}
