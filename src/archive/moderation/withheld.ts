// The mail that is stored and not shown, and a moderator's word on what is held or blocked.
import { group } from 'd3-array';
import { deleteWithOwned } from '../../store/delete.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { indexLater } from '../../store/ingest/pending.ts';
import { loadReceipts } from '../../store/ingest/receipts.ts';
import { WITHHELD_STATUSES, type WithheldRow, type WithheldStatus } from '../../store/moderation/schema.ts';
import { countWithheld, listWithheld, loadWithheld, saveWithheld } from '../../store/moderation/withheld.ts';
import type { Database } from '../../store/schema.ts';
import { NotFound } from '../errors.ts';
import { toIso } from '../phrases/time.ts';
import { readRaw } from '../read/mail.ts';
import type { Actor } from '../tracking/action.ts';
import { HISTORY, inTransaction, type Transaction } from '../transaction.ts';
import { listsOf, noteModeration, requireCopies, type Moderating, type Paging } from './history.ts';

export { WITHHELD_STATUSES, type WithheldStatus };

export interface Outcome {
  /** Its number in the history, or null if nothing was changed. */
  entry: number | null;
  items: ReturnType<typeof describe>[];
}

function describe({ message_id, sender, subject }: Pick<WithheldRow, 'message_id' | 'sender' | 'subject'>) {
  return { messageId: message_id ?? '', from: sender ?? '', subject };
}

export function toOutcome(entry: number | null, copies: Parameters<typeof describe>[0][]): Outcome {
  return { entry, items: [...new Map(copies.map((copy) => [copy.message_id, describe(copy)])).values()] };
}

/** The latest first. `next` is the `before` of the next page. */
export async function readWithheld(
  db: Database,
  actor: Actor,
  status: WithheldStatus,
  { limit, before }: Paging,
) {
  const found = await listWithheld(db, listsOf(actor), { status, before, limit: limit + 1 });
  const rows = found.slice(0, limit);
  const receipts = await loadReceipts(
    db,
    rows.map(({ raw }) => raw),
  );
  const byCopy = group(receipts, ({ raw }) => raw);
  const items = rows.map((row) => ({
    copy: row.raw,
    status,
    ...describe(row),
    excerpt: row.excerpt ?? '',
    lists: (byCopy.get(row.raw) ?? []).map(({ list }) => list).sort(),
    received: toIso(row.received),
  }));
  return { items, next: found.length > limit ? (rows.at(-1)?.raw ?? null) : null };
}

export type WithheldMail = Awaited<ReturnType<typeof readWithheld>>['items'][number];

export async function summariseWithheld(db: Database, lists: string[] | null = null) {
  const counts = await countWithheld(db, lists);
  const count = (wanted: WithheldStatus) => counts.find(({ status }) => status === wanted)?.copies ?? 0;
  return { held: count('held'), blocked: count('blocked'), hidden: count('hidden') };
}

async function requireWithheld(db: Database, copies: number[], statuses: readonly string[]) {
  const rows = (await loadWithheld(db, 'raw', copies)).filter(({ status }) => statuses.includes(status));
  const found = new Set(rows.map(({ raw }) => raw));
  const unknown = copies.find((copy) => !found.has(copy));
  if (unknown !== undefined) throw new NotFound(`copy ${unknown} is not ${statuses.join(' or ')}`);
  return rows;
}

export async function readWithheldRaw(db: Database, actor: Actor, copy: number): Promise<Buffer> {
  await requireCopies(db, actor, await requireWithheld(db, [copy], WITHHELD_STATUSES));
  return readRaw(db, copy);
}

export async function letThrough(
  tx: Transaction,
  kind: 'unhide' | 'release',
  rows: WithheldRow[],
  how: Moderating,
): Promise<Outcome> {
  const lists = await requireCopies(tx.db, how.by, rows);
  if (how.dryRun || rows.length === 0) return toOutcome(null, rows);
  const blank = { status: 'released', sender: null, subject: null, excerpt: null, is_news: 0 } as const;
  await saveWithheld(
    tx.db,
    rows.map((row) => ({ ...row, ...blank })),
  );
  await indexLater(
    tx.db,
    rows.map(({ raw, is_news }) => ({ raw, isNews: !!is_news })),
  );
  const messageIds = rows.flatMap(({ message_id }) => message_id ?? []);
  return toOutcome(await noteModeration(tx, kind, how, { lists, messageIds }), rows);
}

const WAITING = ['held', 'blocked'];

/** The mail is archived, with the events of its arrival, once the pending mail has been indexed. */
export function releaseCopies(store: Store, copies: number[], how: Moderating): Promise<Outcome> {
  return inTransaction(
    store,
    async (tx) => letThrough(tx, 'release', await requireWithheld(tx.db, copies, WAITING), how),
    HISTORY,
  );
}

/** Erases copies that were never shown. It leaves no tombstone, since spam can have a real mail's Message-ID. */
export function discardCopies(store: Store, copies: number[], how: Moderating): Promise<Outcome> {
  return inTransaction(
    store,
    async (tx) => {
      const rows = await requireWithheld(tx.db, copies, WAITING);
      const lists = await requireCopies(tx.db, how.by, rows);
      if (how.dryRun || rows.length === 0) return toOutcome(null, rows);
      await deleteWithOwned(tx.db, 'copy', copies);
      return toOutcome(await noteModeration(tx, 'discard', how, { lists, mails: rows.length }), rows);
    },
    HISTORY,
  );
}
