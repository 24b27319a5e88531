import { identityOf } from '../../mail/person.ts';
import { group } from 'd3-array';
import type { Store } from '../../store/dialect/dialect.ts';
import type { EventType } from '../../store/durable-schema.ts';
import { listEvents, type EventRange, type EventRow } from '../../store/events/events.ts';
import { findByMessageIds } from '../../store/index/messages.ts';
import type { Database } from '../../store/schema.ts';
import { toIso } from '../phrases/time.ts';
import { readViews, type ViewParser } from '../parse/views.ts';
import type { EventSnapshot } from './event-log.ts';
import type { EventMail as ParsedEventMail } from '../parse/event-mail.ts';
import { leastAuthentic, toAuthenticity, type Authenticity } from '../read/authenticity.ts';

/** The authenticity is as it is now, so a late answer from DNS reaches a retry or a replay. */
export type EventMail = ParsedEventMail & { authenticity: Authenticity };
export { EVENT_TYPES } from '../../store/durable-schema.ts';

export interface ArchiveEvent {
  id: number;
  type: EventType;
  timestamp: string;
  data: EventMail & Omit<EventSnapshot, 'patches'> & { patches?: EventMail[] };
}

async function readEventMails(
  db: Database,
  messageIds: string[],
  parser: ViewParser | undefined,
): Promise<Map<string, EventMail>> {
  const rows = await findByMessageIds(db, new Set(messageIds));
  const views = await readViews(
    db,
    rows.map(({ id }) => id),
    { view: 'event' },
    parser,
  );
  return new Map(
    rows.flatMap(({ id, message_id: messageId, authenticity }) => {
      const mail = views.get(id);
      return mail
        ? [[messageId, { ...mail, messageId, authenticity: toAuthenticity(authenticity) }] as const]
        : [];
    }),
  );
}

/** Merges the sign-offs and files of the patches in a series. */
function mergePatches(patches: EventMail[]): Pick<EventMail, 'signedOffBy' | 'files'> {
  const signers = new Map(
    patches.flatMap(({ signedOffBy }) => signedOffBy).map((person) => [identityOf(person), person]),
  );
  const files = [
    ...group(
      patches.flatMap((patch) => patch.files),
      ({ path }) => path,
    ),
  ].map(([path, changes]) => ({
    path,
    oldPath: changes[0]?.oldPath ?? null,
    added: changes.reduce((sum, { added }) => sum + added, 0),
    removed: changes.reduce((sum, { removed }) => sum + removed, 0),
  }));
  return { signedOffBy: [...signers.values()], files };
}

/** Builds the full event from its row. Returns undefined if a mail that it quotes is withdrawn or cannot be parsed. */
export async function readEvent(
  db: Database,
  { id, type, message_id, created, json }: EventRow,
  parser?: ViewParser,
): Promise<ArchiveEvent | undefined> {
  const { patches: patchIds, ...snapshot } = JSON.parse(json) as EventSnapshot;
  const mails = await readEventMails(db, [message_id, ...(patchIds ?? [])], parser);
  const mail = mails.get(message_id);
  if (!mail) return undefined;
  if (snapshot.review && (await findByMessageIds(db, [snapshot.review.source])).length === 0)
    return undefined;
  const patches = (patchIds ?? []).flatMap((patchId) => mails.get(patchId) ?? []);
  return {
    id,
    type,
    timestamp: toIso(created),
    data: {
      ...mail,
      ...snapshot,
      ...(patchIds && {
        ...mergePatches(patches),
        patches,
        authenticity: leastAuthentic([mail, ...patches]),
      }),
    },
  };
}

export async function readEventPage({ read: db }: Store, range: EventRange) {
  const rows = await listEvents(db, { ...range, limit: range.limit + 1 });
  const items: ArchiveEvent[] = [];
  for (const row of rows.slice(0, range.limit)) {
    const event = await readEvent(db, row);
    if (event) items.push(event);
  }
  return { items, next: rows.length > range.limit ? (rows[range.limit - 1]?.id ?? null) : null };
}
