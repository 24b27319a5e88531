import { identityOf, type Person } from '../../mail/person.ts';
import type { Kind } from '../../patch/analyse.ts';
import { proseLines } from '../../patch/section.ts';
import { isSignOff } from '../../patch/trailers.ts';
import { group } from 'd3-array';
import type { Store } from '../../store/dialect/dialect.ts';
import type { EventType } from '../../store/durable-schema.ts';
import { listEvents, type EventRange, type EventRow } from '../../store/events/events.ts';
import { findByMessageIds } from '../../store/index/messages.ts';
import type { Database } from '../../store/schema.ts';
import { readAnalysis } from '../read/mail.ts';
import { toIso } from '../read/time.ts';
import type { EventSnapshot } from './event-log.ts';

export { EVENT_TYPES } from '../../store/durable-schema.ts';

export interface EventMail {
  messageId: string;
  subject: string | null;
  title: string;
  /** The tags in the subject, such as RFC and for-next. */
  prefixes: string[];
  /** The commit named by the line that `git format-patch --base` adds. */
  baseCommit: string | null;
  kind: Kind;
  from: Person;
  author: Person;
  date: string | null;
  signedOffBy: Person[];
  files: { path: string; oldPath: string | null; added: number; removed: number }[];
}

export interface ArchiveEvent {
  id: number;
  type: EventType;
  timestamp: string;
  data: EventMail & Omit<EventSnapshot, 'patches'> & { patches?: EventMail[] };
}

async function readEventMail(db: Database, messageId: string): Promise<EventMail | undefined> {
  const [row] = await findByMessageIds(db, [messageId]);
  if (!row) return undefined;
  const { mail, subject, kind, patch, trailers, sections } = await readAnalysis(db, row.id);
  return {
    messageId,
    subject: mail.subject,
    title: (patch?.subject ?? subject).title,
    prefixes: subject.prefixes,
    baseCommit:
      /^base-commit: ([0-9a-f]{7,64})\s*$/m.exec(sections.flatMap(proseLines).join('\n'))?.[1] ?? null,
    kind,
    from: mail.from,
    author: patch?.author ?? mail.from,
    date: mail.date?.toISOString() ?? null,
    signedOffBy: trailers.filter(isSignOff).map(({ name, email }) => ({ name, email })),
    files: (patch?.files ?? []).map(({ path, oldPath, added, removed }) => ({
      path,
      oldPath,
      added,
      removed,
    })),
  };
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

/** Builds the full event from its row. Returns undefined if its mail is no longer in the archive. */
export async function readEvent(
  db: Database,
  { id, type, message_id, created, json }: EventRow,
): Promise<ArchiveEvent | undefined> {
  const { patches: patchIds, ...snapshot } = JSON.parse(json) as EventSnapshot;
  const mail = await readEventMail(db, message_id);
  if (!mail) return undefined;
  const patches: EventMail[] = [];
  for (const patchId of patchIds ?? []) {
    const patch = await readEventMail(db, patchId);
    if (patch) patches.push(patch);
  }
  return {
    id,
    type,
    timestamp: toIso(created),
    data: { ...mail, ...snapshot, ...(patchIds && { ...mergePatches(patches), patches }) },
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
