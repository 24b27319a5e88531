// What moderators did. Only they may read it, since it names the mail that is hidden.
import { group } from 'd3-array';
import { loadReceipts } from '../../store/ingest/receipts.ts';
import {
  addModeratedMails,
  insertModeration,
  listModerations,
  loadModeratedMails,
} from '../../store/moderation/history.ts';
import type { ModerationKind, ModerationRow } from '../../store/moderation/schema.ts';
import type { Database } from '../../store/schema.ts';
import { Forbidden } from '../errors.ts';
import { formatCount } from '../phrases/count.ts';
import { toIso } from '../phrases/time.ts';
import { nameOf, type Actor } from '../tracking/action.ts';
import { MAX_LENGTH, requireText } from '../tracking/validate.ts';
import type { Transaction } from '../transaction.ts';

export { MODERATION_KINDS } from '../../store/moderation/schema.ts';

const MESSAGE_IDS_SHOWN = 20;
const ENTRIES_PER_READ = 200;

export interface Moderating {
  by: Actor;
  note?: string | null | undefined;
  /** Gives the result, and changes nothing. */
  dryRun?: boolean | undefined;
}

export const listsOf = (actor: Actor) => (typeof actor === 'string' ? null : actor.lists);

/** No list stands for all. Moderation works on every list of a mail, so a token needs each of them. */
export function mayModerate(actor: Actor, lists: string[]): boolean {
  const own = listsOf(actor);
  return own === null || (lists.length > 0 && lists.every((list) => own.includes(list)));
}

export function requireModerator(actor: Actor, lists: string[], what: string): void {
  if (!mayModerate(actor, lists))
    throw new Forbidden(
      `the token may moderate only ${listsOf(actor)?.join(', ')}, but ${what} is for ${lists.join(', ') || 'all lists'}`,
    );
}

/** Returns the lists of these copies, if the actor may moderate them all. */
export async function requireCopies(
  db: Database,
  actor: Actor,
  copies: { raw: number; message_id: string | null }[],
): Promise<string[]> {
  const receipts = await loadReceipts(
    db,
    copies.map(({ raw }) => raw),
  );
  const byCopy = group(receipts, ({ raw }) => raw);
  for (const { raw, message_id } of copies) {
    const lists = byCopy.get(raw)?.map(({ list }) => list);
    // A copy that its source has withdrawn is on no list.
    if (lists) requireModerator(actor, lists, `<${message_id}>`);
  }
  return [...new Set(receipts.map(({ list }) => list))].sort();
}

interface Done {
  target?: string | undefined;
  lists?: string[];
  messageIds?: string[];
  /** How many mails were erased, and so are not named. */
  mails?: number;
}

/** Adds an entry to the history, and returns its number. */
export async function noteModeration(
  { db, now }: Transaction,
  kind: ModerationKind,
  { by, note }: Moderating,
  { target, lists = [], messageIds = [], mails = 0 }: Done,
): Promise<number> {
  requireText('the note', note, MAX_LENGTH.note);
  const row = { kind, target: target ?? null, lists: lists.join(), mails, note: note || null };
  const entry = await insertModeration(db, { ...row, actor: nameOf(by), created: now });
  await addModeratedMails(db, entry, messageIds);
  return entry;
}

const listsIn = ({ lists }: ModerationRow) => lists.split(',').filter(Boolean);

function describe(row: ModerationRow): string {
  const mails = formatCount(row.mails, 'mail');
  const sender = `${row.target} on ${listsIn(row).join(', ') || 'all lists'}`;
  return {
    hide: `hid ${mails}${row.target === null ? '' : ` for the query ${row.target}`}`,
    unhide: `unhid ${mails}`,
    release: `released ${mails}`,
    discard: `discarded ${mails}`,
    block: `blocked ${sender}`,
    unblock: `unblocked ${sender}`,
    remove: `removed ${mails}`,
    redact: `redacted ${mails}`,
  }[row.kind];
}

export interface Paging {
  limit: number;
  before?: number | undefined;
}

/** The latest first. `next` is the `before` of the next page. */
export async function readModerations(db: Database, actor: Actor, { limit, before }: Paging) {
  const found: ModerationRow[] = [];
  for (let at = before ?? Number.MAX_SAFE_INTEGER; at > 0 && found.length <= limit;) {
    const rows = await listModerations(db, at, ENTRIES_PER_READ);
    found.push(...rows.filter((row) => mayModerate(actor, listsIn(row))));
    at = rows[ENTRIES_PER_READ - 1]?.id ?? 0;
  }
  const rows = found.slice(0, limit);
  const mails = group(
    await loadModeratedMails(
      db,
      rows.map(({ id }) => id),
    ),
    ({ moderation }) => moderation,
  );
  const items = rows.map((row) => ({
    entry: row.id,
    kind: row.kind,
    text: describe(row),
    mailCount: row.mails,
    messageIds: (mails.get(row.id) ?? []).slice(0, MESSAGE_IDS_SHOWN).map(({ message_id }) => message_id),
    note: row.note,
    by: row.actor,
    date: toIso(row.created),
  }));
  return { items, next: found.length > limit ? (rows.at(-1)?.id ?? null) : null };
}

export type ModerationEntry = Awaited<ReturnType<typeof readModerations>>['items'][number];
