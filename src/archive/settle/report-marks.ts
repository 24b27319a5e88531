// A report can come before or after what it names, and picks one among the patches of a title. So each marks the others.
import { loadRows } from '../../store/index/messages.ts';
import { findNamedMails, loadKeysNamedBy, loadNamedKeysIn } from '../../store/landing/reports.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import type { Marks } from './marks.ts';
import { loadNearbyPulls } from './pulls.ts';

export async function markNamed(db: Database, marks: Marks, keys: number[]): Promise<void> {
  const rows = await findNamedMails(db, keys);
  marks.addSeries(rows.flatMap(({ series }) => series ?? []));
  marks.addMails(rows.filter(({ series }) => series === null));
}

/** Marks the mails whose states may rest on these. Call it before they are dropped, or when they reach another list. */
export async function markDependents(db: Database, marks: Marks, rows: MessageRow[]): Promise<void> {
  const named = await loadKeysNamedBy(
    db,
    'id',
    rows.map(({ id }) => id),
  );
  await markNamed(db, marks, [...named, ...rows.flatMap(({ report_key }) => report_key ?? [])]);
  marks.addMails(await loadNearbyPulls(db, rows));
}

/** Adds what the marked pull requests list or revise, and the patches that compete with marked ones for a report. */
export async function spreadMarks(db: Database, marks: Marks): Promise<void> {
  const pulls = new Set(marks.pulls);
  await markNamed(db, marks, [
    ...(await loadKeysNamedBy(db, 'id', pulls)),
    ...(await loadKeysNamedBy(db, 'series', marks.series)),
    ...(await loadNamedKeysIn(db, marks.series)),
  ]);
  const nearby = await loadNearbyPulls(db, await loadRows(db, 'id', pulls));
  marks.addMails(nearby.filter(({ id }) => !pulls.has(id)));
}
