// Finds the mails that a write is meant for.
import { group } from 'd3-array';
import { normaliseMessageId } from '../../mail/message-id.ts';
import { partsOf, type Query } from '../../query/tree.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { findByMessageIds, loadRows } from '../../store/index/messages.ts';
import { loadSeries } from '../../store/index/series.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { findAll } from '../../store/search/matching.ts';
import { BadInput } from '../errors.ts';
import { requireMail } from '../read/mail.ts';
import { parseListQuery } from '../search/search.ts';
import { isCover } from '../settle/current-patch.ts';

export interface AnnotationTarget {
  messageId: string;
  /** A cover always stands for its whole series, whatever this says. */
  wholeSeries: boolean;
}

/** Only patches, covers and pull requests have a state and can be annotated. */
export function requireTracked(row: MessageRow): void {
  if (row.state === null)
    throw new BadInput(
      `expected a patch, cover or pull request, but <${row.message_id}> is of the kind "${row.kind}"`,
    );
}

/** Gives the mails that each target stands for. A series that is named twice comes once. */
export async function resolveTargets(
  db: Database,
  targets: AnnotationTarget[],
): Promise<{ mails: MessageRow[]; isSeries: boolean }[]> {
  const typedIds = targets.map(({ messageId }) => normaliseMessageId(messageId));
  const found = await findByMessageIds(
    db,
    typedIds.filter((id) => !id.includes('\0')),
  );
  const known = new Map(found.map((row) => [row.message_id, row]));
  const [series, single] = [new Set<number>(), new Set<MessageRow>()];
  for (const { messageId, wholeSeries } of targets) {
    const row = known.get(normaliseMessageId(messageId)) ?? (await requireMail(db, messageId));
    requireTracked(row);
    if (row.series !== null && (wholeSeries || isCover(row))) series.add(row.series);
    else single.add(row);
  }
  const members = (await loadRows(db, 'series', series))
    .filter(({ replaced }) => !replaced)
    .sort((a, b) => (a.position ?? 0) - (b.position ?? 0));
  const membersOf = group(members, (row) => row.series);
  return [
    ...[...series].map((id) => ({ mails: membersOf.get(id) ?? [], isSeries: true })),
    ...[...single].map((row) => ({ mails: [row], isSeries: false })),
  ];
}

/** Whether each match of a query stands for its whole series. */
export function asksForSeries(query: Query): boolean {
  const flags = partsOf(query, 'and').flatMap((part) => (part.type === 'flag' ? part.flag : []));
  return flags.includes('series') && !flags.includes('patch');
}

export interface TargetQuery {
  q: string;
  list?: string;
  /** Each match stands for its whole series. A query with `is:series` implies this. */
  wholeSeries?: boolean;
}

/**
 * Finds the patches and pull requests that match, oldest first. A cover would bring in patches that do not match,
 * so it counts only when series are asked for, or when it has no patches.
 */
export async function findTargets(
  store: Store,
  { q, list, wholeSeries: isAsked }: TargetQuery,
): Promise<{ targets: AnnotationTarget[]; coversLeftOut: number }> {
  if (q.trim() === '') throw new BadInput('the query is empty; to change every patch, write "is:patch"');
  const query = parseListQuery(q, list);
  const wholeSeries = isAsked || asksForSeries(query);
  const ids = await findAll(store, query);
  const rows = new Map((await loadRows(store.read, 'id', ids)).map((row) => [row.id, row]));
  const tracked = ids.flatMap((id) => rows.get(id) ?? []).filter(({ state }) => state !== null);
  const covers = tracked.flatMap((row) => (isCover(row) && !wholeSeries ? row.id : []));
  const leftOut = new Set(
    (await loadSeries(store.read, covers)).flatMap(({ id, present }) => (present > 0 ? id : [])),
  );
  return {
    targets: tracked.flatMap(({ id, message_id }) =>
      leftOut.has(id) ? [] : { messageId: message_id, wholeSeries },
    ),
    coversLeftOut: leftOut.size,
  };
}
