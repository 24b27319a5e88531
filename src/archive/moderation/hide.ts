// Takes mail out of sight, and back. Its bytes, ids and events, and all that people set on it, stay dormant.
import { setTimeout as sleep } from 'node:timers/promises';
import { index } from 'd3-array';
import { normaliseMessageId } from '../../mail/message-id.ts';
import { forgetDependentsRefs } from '../../store/bases/bases.ts';
import { deleteOwned } from '../../store/delete.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { resumeSkipped } from '../../store/events/outbox.ts';
import { loadCopies, loadMails } from '../../store/index/messages.ts';
import { addModeratedMails, findHidings, loadModeratedMails } from '../../store/moderation/history.ts';
import type { WithheldRow } from '../../store/moderation/schema.ts';
import { loadWithheld, saveWithheld } from '../../store/moderation/withheld.ts';
import { loadExcerpts } from '../../store/read/mail-rows.ts';
import type { Database } from '../../store/schema.ts';
import { expireRefs } from '../bases/expire-refs.ts';
import { BadInput, NotFound } from '../errors.ts';
import { dropMails, reportLeaving } from '../index/drop-mails.ts';
import { requireMail } from '../read/mail.ts';
import { findMatchingIds } from '../search/search.ts';
import type { Actor } from '../tracking/action.ts';
import { HISTORY, inTransaction, type Transaction } from '../transaction.ts';
import { noteModeration, requireCopies, type Moderating } from './history.ts';
import { letThrough, toOutcome, type Outcome } from './withheld.ts';

/** New mail waits for the write lock, which this many hold for some tenths of a second. */
export const MAILS_PER_TRANSACTION = 250;
/** Another process asks for the lock only every few milliseconds. */
const PAUSE_MS = 15;

export interface Matches {
  query: string;
  ids: number[];
}

/** Finds what a query stands for. An empty one is refused, since it would match the whole archive. */
export async function findMatches(store: Store, { q, list }: { q: string; list?: string | undefined }) {
  if (q.trim() === '') throw new BadInput('the query is empty');
  return { query: q.trim(), ids: await findMatchingIds(store, { q, list }) };
}

async function loadHidden(db: Database, messageIds: string[]): Promise<WithheldRow[]> {
  const storable = messageIds.filter((id) => !id.includes('\0'));
  return (await loadWithheld(db, 'message_id', storable)).filter(({ status }) => status === 'hidden');
}

/** Hiding a mail twice is allowed. */
async function requireShown(db: Database, typedIds: string[]): Promise<number[]> {
  const messageIds = typedIds.map(normaliseMessageId);
  const hidden = new Set((await loadHidden(db, messageIds)).map(({ message_id }) => message_id));
  const ids = new Set<number>();
  for (const id of messageIds) if (!hidden.has(id)) ids.add((await requireMail(db, id)).id);
  return [...ids];
}

/** The mails that are still shown, and what their copies are once hidden. */
async function loadShown(db: Database, ids: number[]) {
  const mails = index(await loadMails(db, 'id', ids), ({ row }) => row.id);
  const excerpts = await loadExcerpts(db, ids);
  const copies = (await loadCopies(db, ids)).flatMap(({ raw, message }): WithheldRow | [] => {
    const mail = mails.get(message);
    if (!mail) return [];
    const { message_id, sender } = mail.row;
    const [subject, excerpt = null] = [mail.facts.subject, excerpts.get(message)];
    return { raw, status: 'hidden', message_id, sender, subject, excerpt, is_news: 0 };
  });
  return { rows: [...mails.values()].map(({ row }) => row), copies };
}

/** Returns the Message-IDs of the mails that it hid. */
async function hidePortion(tx: Transaction, ids: number[], by: Actor): Promise<string[]> {
  const { db } = tx;
  const { rows, copies } = await loadShown(db, ids);
  // A mail may have reached another list since it was checked.
  await requireCopies(db, by, copies);
  await saveWithheld(db, copies);
  await deleteOwned(
    db,
    'copy',
    copies.map(({ raw }) => raw),
    { keepDurable: true },
  );
  await reportLeaving(tx, rows);
  await dropMails(tx, rows);
  await forgetDependentsRefs(db);
  return rows.map(({ message_id }) => message_id);
}

/** Hides all these mails, or none if one is unknown. The history names those that are done, if it is interrupted. */
export async function hideMail(store: Store, which: string[] | Matches, how: Moderating): Promise<Outcome> {
  const ids = 'ids' in which ? which.ids : await requireShown(store.read, which);
  const { copies } = await loadShown(store.read, ids);
  const done = {
    target: 'query' in which ? which.query : undefined,
    lists: await requireCopies(store.read, how.by, copies),
  };
  if (how.dryRun || copies.length === 0) return toOutcome(null, copies);

  let entry: number | null = null;
  for (let at = 0; at < ids.length; at += MAILS_PER_TRANSACTION) {
    if (at > 0) await sleep(PAUSE_MS);
    entry = await inTransaction(
      store,
      async (tx): Promise<number> => {
        const number = entry ?? (await noteModeration(tx, 'hide', how, done));
        await addModeratedMails(
          tx.db,
          number,
          await hidePortion(tx, ids.slice(at, at + MAILS_PER_TRANSACTION), how.by),
        );
        return number;
      },
      HISTORY,
    );
  }
  await expireRefs(store);
  return toOutcome(entry, copies);
}

/** Hidden mail cannot be searched, so a query stands for what was hidden with those very words. */
export type Hidden = string[] | { query: string } | { entry: number };

async function requireHidden(db: Database, which: Hidden): Promise<WithheldRow[]> {
  if (Array.isArray(which)) {
    const messageIds = which.map(normaliseMessageId);
    const rows = await loadHidden(db, messageIds);
    const hidden = new Set(rows.map(({ message_id }) => message_id));
    const unknown = messageIds.find((id) => !hidden.has(id));
    if (unknown !== undefined) throw new NotFound(`<${unknown}> is not hidden`);
    return rows;
  }
  const entries = 'entry' in which ? [which.entry] : await findHidings(db, which.query.trim());
  const mails = await loadModeratedMails(db, entries);
  const rows = await loadHidden(
    db,
    mails.map(({ message_id }) => message_id),
  );
  if (rows.length === 0)
    throw new NotFound(
      `no mail is hidden by ${'entry' in which ? `entry ${which.entry}` : 'exactly that query'} of the history`,
    );
  return rows;
}

/** The mail is back once the pending mail has been indexed. */
export function unhideMail(store: Store, which: Hidden, how: Moderating): Promise<Outcome> {
  return inTransaction(
    store,
    async (tx) => {
      const outcome = await letThrough(tx, 'unhide', await requireHidden(tx.db, which), how);
      if (outcome.entry !== null)
        await resumeSkipped(
          tx.db,
          outcome.items.map(({ messageId }) => messageId),
          tx.now,
        );
      return outcome;
    },
    HISTORY,
  );
}
