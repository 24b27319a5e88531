// What people and CI systems say about patches.
import type { CheckState, State } from '../../query/tree.ts';
import { loadAllChecks, saveCheck } from '../../store/tracking/checks.ts';
import { insertRows } from '../../store/chunks.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { loadDecisions } from '../../store/tracking/states.ts';
import { toCheckRecord, type CheckRecord } from './check-record.ts';
import { BadInput } from '../errors.ts';
import { announce, stateHappenings } from '../events/event-log.ts';
import { findMessage } from '../read/mail.ts';
import { loadSeriesPosts } from '../read/series-mbox.ts';
import { refreshStates } from './compute-states.ts';
import { toIso } from '../read/time.ts';

export const MAX_LENGTH = { name: 100, note: 1000, url: 2000, description: 4000 };

export interface Target {
  messageId: string;
  /** A cover always stands for its whole series. */
  wholeSeries: boolean;
}

export interface Decision {
  /** Null hands the state back to the archive. */
  state: State | null;
  note: string | null;
  by: string;
}

export type DecisionRecord = Decision & { date: string };

/** PostgreSQL cannot store a NUL. */
function requireProse(what: string, text: string | null | undefined, maxLength: number): void {
  if (text?.includes('\0')) throw new BadInput(`${what} holds a NUL character`);
  if (text && Array.from(text).length > maxLength)
    throw new BadInput(`${what} is longer than ${maxLength} characters`);
}

function requireName(what: string, name: string): void {
  if (name.trim() === '') throw new BadInput(`${what} is empty`);
  if (/\p{Cc}/u.test(name.trim()))
    throw new BadInput(`${what} holds a line break or another control character`);
  requireProse(what, name, MAX_LENGTH.name);
}

async function findTargets(db: Database, { messageId, wholeSeries }: Target): Promise<MessageRow[]> {
  const row = await findMessage(db, messageId);
  if (row.state === null) throw new BadInput(`<${row.message_id}> is no patch, cover or pull request`);
  if (row.series === null || !(wholeSeries || row.kind === 'cover')) return [row];
  return (await loadSeriesPosts(db, row)).flatMap((member) => (member.row.replaced ? [] : member.row));
}

/** Returns the mails that it was set on, each with the state that it has now. */
export async function setState(store: Store, target: Target, { state, note, by }: Decision) {
  requireName('the name of who sets the state', by);
  requireProse('the note', note, MAX_LENGTH.note);
  return store.write(async (db) => {
    const rows = await findTargets(db, target);
    const created = Date.now();
    await insertRows(
      db,
      'decisions',
      rows.map(({ message_id }) => ({ message_id, state, note, actor: by, created })),
    );
    const { changes } = await refreshStates(
      db,
      new Set(rows.flatMap(({ series }) => series ?? [])),
      rows.flatMap(({ id, series }) => (series === null ? id : [])),
    );
    await announce(db, store, stateHappenings(changes, by));
    const changed = new Map(changes.map((change) => [change.id, change.state]));
    return rows.map((row) => ({ messageId: row.message_id, state: changed.get(row.id) ?? row.state }));
  });
}

/** Oldest first. */
export async function readDecisions(db: Database, row: MessageRow): Promise<DecisionRecord[]> {
  return (await loadDecisions(db, row.message_id)).map(({ state, note, actor, created }) => ({
    state,
    note,
    by: actor,
    date: toIso(created),
  }));
}

export interface PostedCheck {
  context: string;
  state: CheckState;
  url?: string | null;
  description?: string | null;
}

export async function addCheck(
  store: Store,
  target: Target,
  { context, state, url, description }: PostedCheck,
  by: string,
) {
  requireName("a check's context", context);
  requireProse("a check's url", url, MAX_LENGTH.url);
  requireProse("a check's description", description, MAX_LENGTH.description);
  const link = url ? URL.parse(url) : null;
  // Pages link to it, and another scheme could run a script there.
  if (url && link?.protocol !== 'https:' && link?.protocol !== 'http:')
    throw new BadInput("a check's url must be an http or https URL");
  if (link?.username || link?.password)
    throw new BadInput("a check's url must hold no login, since every reader sees it");
  const check = {
    context: context.trim(),
    state,
    url: link?.href ?? null,
    description: description || null,
    actor: by,
    created: Date.now(),
  };
  return store.write(async (db) => {
    const rows = await findTargets(db, target);
    const messageIds = rows.map(({ message_id }) => message_id);
    await saveCheck(db, messageIds, check);
    const record = toCheckRecord(check);
    await announce(
      db,
      store,
      rows.map(({ id }) => ({ type: 'check.added', about: id, details: { check: record } })),
    );
    return { ...record, messageIds };
  });
}

/** Oldest first, with those that a later one of the same context replaced. */
export async function readChecks(db: Database, row: MessageRow): Promise<CheckRecord[]> {
  return (await loadAllChecks(db, row.message_id)).map(toCheckRecord);
}
