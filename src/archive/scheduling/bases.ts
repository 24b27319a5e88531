// Notes which series must be looked at again. This runs while mail is indexed, so it starts no git.
import { prerequisitesOf } from '../../assemble/mail-facts.ts';
import {
  blankRow,
  loadBases,
  markDependentsDue,
  markSeriesDue,
  NO_RESULT,
  replaceBases,
  updateBases,
} from '../../store/bases/bases.ts';
import { DUE, type BaseRow } from '../../store/bases/schema.ts';
import { loadRows } from '../../store/index/messages.ts';
import { loadRepositories } from '../../store/landing/repositories.ts';
import { bit, type Database, type MessageRow } from '../../store/schema.ts';
import type { ExtractedMail } from '../parse/extract.ts';
import { isCurrentPatch } from '../settle/current-patch.ts';
import { isOpen } from '../settle/state-rules.ts';

interface Member {
  row: MessageRow;
  state: MessageRow['state'];
}

/** The webhooks of a new series go out in this time, before git competes with them. */
const HEAD_START_MS = 200;

export function isOpenPatch({ row, state }: Member): boolean {
  return isCurrentPatch({ row }) && state !== null && isOpen(state);
}

/** The columns that tell whether a series has changed. */
export function describeMembers(members: Member[]): Pick<BaseRow, 'mails' | 'states' | 'is_open'> {
  const current = members.filter(({ row }) => !row.replaced).sort((a, b) => a.row.id - b.row.id);
  return {
    mails: current.map(({ row }) => row.id).join(),
    states: current.map((member) => bit(isOpenPatch(member))).join(''),
    is_open: bit(current.some(isOpenPatch)),
  };
}

/** Returns the row that a series should have now, which is `before` if nothing has changed. */
function reschedule(series: number, members: Member[], before: BaseRow | undefined): BaseRow | undefined {
  const now = describeMembers(members);
  if (members.length === 0 || (!before && !now.is_open)) return undefined;
  if (before?.series === series && before.mails === now.mails && before.states === now.states) return before;
  const row = { ...(before ?? blankRow(series)), ...now, series };
  if (row.due !== DUE.live) row.due = now.is_open ? DUE.backlog : DUE.onDemand;
  if (before?.mails !== now.mails) return { ...row, ...NO_RESULT, is_quiet: bit(!row.is_live) };
  return now.is_open ? row : { ...row, applies: null, conflict: null };
}

/** Drops what no longer holds for series whose mails or states have changed. Returns the rows as they are then. */
export async function rescheduleBases(
  db: Database,
  series: Map<number, Member[]>,
): Promise<Map<number, BaseRow>> {
  if ((await loadRepositories(db)).length === 0) return new Map();
  const stored = await loadBases(db, series.keys());
  const rows = [...series].map(([id, members]) => {
    // A late cover becomes the key of its series, which then takes over the row of its former key.
    const before = stored.get(id) ?? members.map(({ row }) => stored.get(row.id)).find(Boolean);
    return { id, row: reschedule(id, members, before) };
  });
  const changed = rows.filter(({ id, row }) => row !== stored.get(id));
  await replaceBases(
    db,
    changed.flatMap(({ id }) => (stored.has(id) ? id : [])),
    changed.flatMap(({ row }) => row ?? []),
  );
  // A series with no row is closed, and may still be what another one waits for.
  if (changed.length > 0 || stored.size < series.size) await markDependentsDue(db);
  return new Map(rows.flatMap(({ id, row }) => (row ? [[id, row]] : [])));
}

/** A reply can add a dependency to the series that it answers. */
export async function noteNamedDependencies(db: Database, mails: ExtractedMail[]): Promise<void> {
  const ids = mails.flatMap(({ id, facts }) => (prerequisitesOf(facts).length > 0 ? id : []));
  const about = (await loadRows(db, 'id', ids)).flatMap((row) => (row.series === null && row.about) || []);
  await markSeriesDue(
    db,
    (await loadRows(db, 'id', about)).flatMap(({ series }) => series ?? []),
  );
}

/** Puts series that have just been announced before all others, and has their bases announced too. */
export function markLive(db: Database, series: number[], now: number): Promise<void> {
  return updateBases(db, series, { due: DUE.live, not_before: now + HEAD_START_MS, is_live: 1, is_quiet: 0 });
}
