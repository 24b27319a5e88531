// Which events someone who watches a series is told of. A watch also covers the later revisions.
import type { EventRow } from '../../store/events/events.ts';
import { findByMessageIds, loadRows } from '../../store/index/messages.ts';
import { loadLaterRevisions } from '../../store/index/series.ts';
import type { Database } from '../../store/schema.ts';
import { findEarlierRevisions, MAX_REVISIONS } from '../references/successors.ts';

/** The kind of news that an event is to a watcher, if any. */
function occasionOf({ type, json, id }: EventRow, isReply: boolean): string | undefined {
  if (type === 'message.received') return isReply ? `reply ${id}` : undefined;
  if (type === 'series.completed') return 'revision';
  if (type === 'patch.landed') return 'accepted';
  if (type !== 'patch.state_changed') return undefined;
  const { state, by } = JSON.parse(json) as { state: string; by: string | null };
  // The revision that supersedes it is told of itself.
  return state === 'superseded' && !by ? undefined : state;
}

/**
 * Gives the events for each watched series, by the Message-ID of any of its mails. It starts from the events, so its
 * cost does not grow with the watches. What happens to several patches together is told once.
 */
export async function sortForWatchers(db: Database, events: EventRow[]): Promise<Map<string, EventRow[]>> {
  const rows = await findByMessageIds(db, new Set(events.map(({ message_id }) => message_id)));
  const discussed = await loadRows(
    db,
    'id',
    rows.flatMap(({ about }) => about ?? []),
  );
  const [rowOf, byId] = [
    new Map(rows.map((row) => [row.message_id, row])),
    new Map(discussed.map((row) => [row.id, row])),
  ];
  const told = new Map<number, Map<string, EventRow>>();
  for (const event of events) {
    const row = rowOf.get(event.message_id);
    const patch = row?.state === null ? byId.get(row.about ?? 0) : row;
    const occasion = row && occasionOf(event, row.state === null);
    if (!patch || !occasion) continue;
    const series = patch.series ?? patch.id;
    const own = told.get(series) ?? new Map<string, EventRow>();
    // A landing names its commit, and so says more than the change of state.
    const known = own.get(occasion);
    if (!known || (event.type === 'patch.landed' && known.type !== event.type)) own.set(occasion, event);
    told.set(series, own);
  }
  const sorted = new Map<string, EventRow[]>();
  for (const [series, own] of told)
    for (const { message_id } of await loadMailsOf(db, [series, ...(await findEarlierRevisions(db, series))]))
      sorted.set(message_id, [...(sorted.get(message_id) ?? []), ...own.values()]);
  return sorted;
}

/** A pull request is in no series, and stands for itself. */
async function loadMailsOf(db: Database, series: number[]) {
  const alone = (await loadRows(db, 'id', series)).filter((row) => row.series === null);
  return [...alone, ...(await loadRows(db, 'series', series))];
}

/** The Message-IDs in the threads of a series and of its later revisions. */
export async function findWatchedMails(db: Database, messageId: string): Promise<string[]> {
  const series = new Set((await findByMessageIds(db, [messageId])).map((row) => row.series ?? row.id));
  for (const at of series)
    for (const { later } of await loadLaterRevisions(db, [at]))
      if (series.size < MAX_REVISIONS) series.add(later);
  const threads = (await loadMailsOf(db, [...series])).map(({ thread }) => thread);
  return (await loadRows(db, 'thread', threads)).map(({ message_id }) => message_id);
}
