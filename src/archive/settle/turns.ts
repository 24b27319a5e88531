import { isDeepStrictEqual } from 'node:util';
import { max } from 'd3-array';
import type { Aliases } from '../../assemble/aliases.ts';
import { PARTS_MISSING, whoseTurn, type OpenSeries } from '../../assemble/turn.ts';
import { loadBases } from '../../store/bases/bases.ts';
import type { Database, SeriesStatusRow } from '../../store/schema.ts';
import { loadSeriesStatuses, replaceSeriesStatuses } from '../../store/tracking/turns.ts';
import { loadAliases } from '../people/aliases.ts';
import { shortCommitId } from '../phrases/commit.ts';
import { toBaseFields, type Conflict } from './base-fields.ts';
import type { Change } from './changes.ts';
import { isCurrentPatch } from './current-patch.ts';
import { describeOpenSeries, loadReplies, type Discussion } from './open-series.ts';
import { describeMembers, isOpenPatch } from './members.ts';
import { representative } from './state-rules.ts';
import type { Member } from './states.ts';
import { toWaiting } from './waiting.ts';

function withConflict(series: OpenSeries, conflict: Conflict | null): OpenSeries {
  if (!conflict || conflict.merges) return series;
  const { file, commit, patch: source } = conflict;
  // The author cannot have owed anything before the series was sent.
  const date = Math.max(Date.parse(conflict.date), series.sent.date);
  return { ...series, conflict: { file, commit: shortCommitId(commit), source, date } };
}

function statusOf(
  id: number,
  members: Member[],
  discussion: Discussion,
  aliases: Aliases,
  conflict: Conflict | null,
): SeriesStatusRow[] {
  const { state } = representative(members.filter(isCurrentPatch)) ?? members[0] ?? {};
  if (!state) return [];
  const turn = members.some(isOpenPatch)
    ? whoseTurn(withConflict(describeOpenSeries(id, members, discussion, aliases), conflict))
    : null;
  const mails = members.flatMap(({ row }) => [
    row,
    ...(discussion.replies.get(row.id) ?? []).filter(({ intent }) => intent !== 'unrelated'),
  ]);
  return [
    {
      series: id,
      state,
      last_activity: max(mails, ({ date }) => date) ?? 0,
      waiting_on: turn?.on ?? null,
      waiting_since: turn?.date ?? null,
      waiting_reason: turn?.reason ?? null,
      waiting_source: turn?.source ?? null,
    },
  ];
}

/** Stores the state, turn and last activity of each series, or drops them if it has no mail left. */
export async function settleTurns(db: Database, series: Map<number, Member[]>): Promise<Change[]> {
  if (series.size === 0) return [];
  const aliases = await loadAliases(db);
  const discussion = await loadReplies(db, [...series.values()].flat(), aliases);
  const stored = await loadSeriesStatuses(db, series.keys());
  const bases = await loadBases(db, series.keys());
  function conflictOf(id: number, members: Member[]) {
    const base = bases.get(id);
    // A conflict holds only for the mails that it was found with.
    return base && base.mails === describeMembers(members).mails ? toBaseFields(base).conflict : null;
  }
  const differing = [...series]
    .map(([id, members]) => ({
      id,
      row: statusOf(id, members, discussion, aliases, conflictOf(id, members))[0],
    }))
    .filter(({ id, row }) => !isDeepStrictEqual(row, stored.has(id) ? { ...stored.get(id) } : undefined));
  await replaceSeriesStatuses(
    db,
    differing.flatMap(({ id }) => (stored.has(id) ? id : [])),
    differing.flatMap(({ row }) => row ?? []),
  );
  // Other changes tell of a series that arrives, becomes complete, is closed or is opened again.
  return differing.flatMap(({ id, row }) => {
    const [previousWaiting, waiting] = [toWaiting(stored.get(id)), toWaiting(row)];
    const isNew = !previousWaiting || (previousWaiting.reason === PARTS_MISSING && waiting?.on === 'review');
    return !isNew && waiting && waiting.on !== previousWaiting.on
      ? { type: 'turn', series: id, previousWaiting, waiting }
      : [];
  });
}
