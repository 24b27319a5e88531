// Notes which series must be looked at again. This runs while mail is indexed, so it starts no git.
import { prerequisitesOf } from '../../assemble/mail-facts.ts';
import {
  blankRow,
  loadBases,
  markDependentsDue,
  markSeriesDue,
  NO_REF,
  NO_RESULT,
  replaceBases,
  updateBases,
} from '../../store/bases/bases.ts';
import { DUE, type BaseRow } from '../../store/bases/schema.ts';
import { loadRows } from '../../store/index/messages.ts';
import { loadRepositories } from '../../store/landing/repositories.ts';
import { bit, type Database } from '../../store/schema.ts';
import type { ExtractedMail } from '../parse/extract.ts';
import { ofType } from '../settle/changes.ts';
import { describeMembers } from '../settle/members.ts';
import type { Member } from '../settle/states.ts';
import type { Subscriber } from '../settle/subscriber.ts';
import { stampTrailers } from '../read/added-trailers.ts';
import { isCurrentPatch } from '../settle/current-patch.ts';

/** The webhooks of a new series go out in this time, before git competes with them. */
const HEAD_START_MS = 200;

function dueOf({ due, is_open }: BaseRow): BaseRow['due'] {
  return due === DUE.live ? due : is_open ? DUE.backlog : DUE.onDemand;
}

/** Returns the row that a series should have now, which is `before` if nothing has changed. */
function reschedule(series: number, members: Member[], before: BaseRow | undefined): BaseRow | undefined {
  const now = describeMembers(members);
  if (members.length === 0 || (!before && !now.is_open)) return undefined;
  if (before?.series === series && before.mails === now.mails && before.states === now.states) return before;
  const row = { ...(before ?? blankRow(series)), ...now, series };
  row.due = dueOf(row);
  if (before?.mails !== now.mails) return { ...row, ...NO_RESULT, is_quiet: bit(!row.is_live) };
  return now.is_open ? row : { ...row, applies: null, conflict: null, remaining: null };
}

/** The commits of a ref have the reviews in their messages. */
async function checkTrailers(db: Database, row: BaseRow | undefined, members: Member[]) {
  if (!row?.head) return row;
  const patches = members.filter(isCurrentPatch).map((member) => member.row);
  if ((await stampTrailers(db, patches)) === row.trailers) return row;
  return { ...row, ...NO_REF, trailers: null, due: dueOf(row) };
}

/** Drops what no longer holds for series whose mails or states have changed. */
async function rescheduleBases(db: Database, series: Map<number, Member[]>): Promise<void> {
  if (series.size === 0 || (await loadRepositories(db)).length === 0) return;
  const stored = await loadBases(db, series.keys());
  const rows = [];
  for (const [id, members] of series) {
    // A late cover becomes the key of its series, which then takes over the row of its former key.
    const before = stored.get(id) ?? members.map(({ row }) => stored.get(row.id)).find(Boolean);
    rows.push({ id, row: await checkTrailers(db, reschedule(id, members, before), members) });
  }
  const changed = rows.filter(({ id, row }) => row !== stored.get(id));
  await replaceBases(
    db,
    changed.flatMap(({ id }) => (stored.has(id) ? id : [])),
    changed.flatMap(({ row }) => row ?? []),
  );
  // A series with no row is closed, and may still be what another one waits for.
  if (changed.length > 0 || stored.size < series.size) await markDependentsDue(db);
}

/** A reply can add a dependency to the series that it answers. */
async function noteNamedDependencies(db: Database, mails: ExtractedMail[]): Promise<void> {
  const ids = mails.flatMap(({ id, facts }) => (prerequisitesOf(facts).length > 0 ? id : []));
  const about = (await loadRows(db, 'id', ids)).flatMap((row) => (row.series === null && row.about) || []);
  await markSeriesDue(
    db,
    (await loadRows(db, 'id', about)).flatMap(({ series }) => series ?? []),
  );
}

export const scheduleBases: Subscriber = async ({ db, now }, { series, changes, news }) => {
  await noteNamedDependencies(
    db,
    ofType(changes, 'indexed').flatMap(({ copies }) => copies),
  );
  await rescheduleBases(db, series);
  // A series that has just been announced goes before all others, and has its base announced too.
  await updateBases(
    db,
    ofType(news, 'completed', 'updated').map((change) => change.series),
    { due: DUE.live, not_before: now + HEAD_START_MS, is_live: 1, is_quiet: 0 },
  );
};
