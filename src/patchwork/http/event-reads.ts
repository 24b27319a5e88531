import { listEvents, type EventListing, type PatchworkEvent } from '../events/read.ts';
import { idKindOf } from '../model/ids.ts';
import type { Database } from '../../store/schema.ts';
import { loadEmbedder, type Embedder } from './embedded.ts';
import type { ApiRoot } from './route.ts';

/** Always with six decimals, since pollers parse it with one fixed format and send it back as `since`. */
function formatMicroseconds(time: number): string {
  const seconds = Math.floor(time / 1e6);
  return `${new Date(seconds * 1000).toISOString().slice(0, 19)}.${String(time % 1e6).padStart(6, '0')}`;
}

/** Gives undefined for an event whose mail is no longer what it was, such as a part of a series. */
function payloadOf(embed: Embedder, { event, row, comment, check }: PatchworkEvent): object | undefined {
  const { category, list, previous, current } = event;
  const kind = idKindOf(row);
  const series = embed.series(row, list);
  if (category === 'series-created' || category === 'series-completed') return series && { series };
  if (!category.startsWith(kind) && !(check && kind === 'patch')) return undefined;
  const about = { [kind]: embed.mail(row, list) };
  if (check) return { ...about, check: embed.check(check, row, list) };
  if (comment) {
    return { ...about, comment: embed.comment(comment, row, list) };
  }
  switch (category) {
    case 'patch-completed':
      return series && { ...about, series };
    case 'patch-state-changed':
      return { ...about, previous_state: previous, current_state: current };
    case 'patch-delegated':
      return { ...about, previous_delegate: embed.user(previous), current_delegate: embed.user(current) };
    case 'patch-relation-changed':
      return { ...about, previous_relation: previous, current_relation: current };
    default:
      return about;
  }
}

export async function readEvents(db: Database, { root, listing }: { root: ApiRoot; listing: EventListing }) {
  const { events, total, last } = await listEvents(db, listing);
  const embed = await loadEmbedder(db, root, {
    mails: events.flatMap(({ row, comment }) => (comment ? [row, comment] : row)),
    checks: events.flatMap(({ check }) => check?.id ?? []),
  });
  const items = events.flatMap((each) => {
    const { id, category, list, logged, actor } = each.event;
    const payload = payloadOf(embed, each);
    const common = { id, category, project: embed.project(list), date: formatMicroseconds(logged) };
    return payload ? { ...common, ...embed.since(1.2, { actor: embed.user(actor) }), payload } : [];
  });
  return { items, total, last };
}
