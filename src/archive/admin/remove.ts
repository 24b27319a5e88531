import { group } from 'd3-array';
import { normaliseMessageId } from '../../mail/message-id.ts';
import { findTombstones } from '../../store/admin/tombstones.ts';
import { insertMissingRows } from '../../store/chunks.ts';
import { deleteOwned, deleteWithOwned } from '../../store/delete.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { loadReviewEvents } from '../../store/events/events.ts';
import { findByMessageIds, loadCopies, loadMails, loadRows } from '../../store/index/messages.ts';
import { loadJudgedClaims } from '../../store/index/ties.ts';
import { listSetAside } from '../../store/ingest/pending.ts';
import { findUnindexed, loadCompressed } from '../../store/ingest/raw-mails.ts';
import { withoutReceipts } from '../../store/ingest/receipts.ts';
import type { WithdrawalRow } from '../../store/ingest/schema.ts';
import { listWithdrawals, loadWithdrawals } from '../../store/ingest/withdrawals.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { purgeEpochs } from '../epochs/folders.ts';
import { NotFound } from '../errors.ts';
import type { EventSnapshot } from '../events/event-log.ts';
import { dropMails, reportLeaving } from '../index/drop-mails.ts';
import { tombstoneOf, tombstoneOfBytes, tombstonesOf } from '../index/tombstones.ts';
import { judgeClaims } from '../landing/judge-claims.ts';
import { decompress } from '../parse/compression.ts';
import { mailNotFound, readRaw } from '../read/mail.ts';
import { HISTORY, inTransaction, type Transaction } from '../transaction.ts';
import { forgetDependentsRefs } from '../../store/bases/bases.ts';
import { expireRefs } from '../bases/expire-refs.ts';
import { loadWithheld } from '../../store/moderation/withheld.ts';
import { noteModeration, type Moderating } from '../moderation/history.ts';
import { toOutcome } from '../moderation/withheld.ts';

type Named = Pick<MessageRow, 'message_id' | 'sender'>;

interface Removal {
  copies: number[];
  mails: Named[];
}

function addTombstones({ db, now }: Transaction, hashes: string[]): Promise<void> {
  return insertMissingRows(
    db,
    'tombstones',
    hashes.map((sha256) => ({ sha256, created: now })),
  );
}

/** Erases all that was said of these mails, once no copy of them is left. */
async function eraseDurable(tx: Transaction, mails: Named[]): Promise<void> {
  const { db } = tx;
  const byId = group(mails, ({ message_id }) => message_id);
  if (byId.size === 0) return;
  // Subscribers first pass on what these mails held for their series.
  await tx.settle();
  const quoting = (await loadReviewEvents(db)).filter(({ json }) =>
    byId.has((JSON.parse(json) as EventSnapshot).review?.source ?? ''),
  );
  await deleteWithOwned(
    db,
    'event',
    quoting.map(({ id }) => id),
  );
  await deleteOwned(db, 'messageId', [...byId.keys()]);
  for (const [messageId, same] of byId) {
    tx.report([{ type: 'erased', messageId, senders: same.map(({ sender }) => sender) }]);
  }
}

const namedIn = (rows: Pick<WithdrawalRow, 'message_id' | 'sender'>[]): Named[] =>
  rows.flatMap(({ message_id, sender }) =>
    message_id === null || sender === null ? [] : { message_id, sender },
  );

/** Damaged bytes in one mail must not stop the removal of another. */
function tombstonesOfStored(compressed: Buffer): string[] {
  try {
    return tombstonesOf(decompress(compressed));
  } catch {
    return [];
  }
}

/** Finds the unindexed copies that each tombstone covers, judging by their headers alone. */
async function findUnindexedCopies(db: Database, tombstones: string[]): Promise<Map<string, number[]>> {
  const copies = new Map(tombstones.map((tombstone): [string, number[]] => [tombstone, []]));
  for (const id of tombstones.length > 0 ? await findUnindexed(db) : []) {
    const compressed = await loadCompressed(db, id);
    if (compressed) for (const tombstone of tombstonesOfStored(compressed)) copies.get(tombstone)?.push(id);
  }
  return copies;
}

/** All go at once, so that each thread is assembled again only once. `unindexed` has copies by their tombstone. */
async function removeByIds(
  tx: Transaction,
  messageIds: string[],
  unindexed = new Map<string, number[]>(),
): Promise<Removal> {
  const { db } = tx;
  const rows = await findByMessageIds(db, messageIds);
  const ids = rows.map(({ id }) => id);
  const dormant = [
    ...(await loadWithdrawals(db, 'message_id', messageIds)),
    ...(await loadWithheld(db, 'message_id', messageIds)),
  ];
  const stored = new Set([...rows, ...dormant].map(({ message_id }) => message_id));
  const tombstones = messageIds.map(tombstoneOf);
  // Removing a mail twice is allowed, because that is how an interrupted removal is finished.
  const removed = await findTombstones(db, tombstones);
  const unknown = messageIds.find(
    (id) => !stored.has(id) && !unindexed.get(tombstoneOf(id))?.length && !removed.has(tombstoneOf(id)),
  );
  if (unknown !== undefined) throw mailNotFound(unknown);
  const copies = [
    ...[...unindexed.values()].flat(),
    ...[...(await loadCopies(db, ids)), ...dormant].map(({ raw }) => raw),
  ];
  await deleteWithOwned(db, 'copy', copies);
  await reportLeaving(tx, rows);
  if (rows.length > 0) await dropMails(tx, rows);
  await addTombstones(tx, tombstones);
  return { copies, mails: [...rows, ...namedIn(dormant)] };
}

/** Leaves no tombstone, since another copy of the mail may be in the archive by right. */
async function removeWithdrawn({ db }: Transaction): Promise<Removal> {
  const rows = await listWithdrawals(db, ['withdrawn']);
  const copies = await withoutReceipts(
    db,
    rows.map(({ raw }) => raw),
  );
  await deleteWithOwned(db, 'copy', copies);
  const named = namedIn(rows);
  const present = await findByMessageIds(db, new Set(named.map(({ message_id }) => message_id)));
  const staying = new Set(present.map(({ message_id }) => message_id));
  return { copies, mails: named.filter(({ message_id }) => !staying.has(message_id)) };
}

async function removeSetAside(tx: Transaction, id: number): Promise<Removal> {
  if ((await listSetAside(tx.db, 1, [id])).length === 0)
    throw new NotFound(`no mail with the number ${id} is set aside; "patchtrail status" shows them`);
  // A mail that was set aside by a reindex still has its old rows, which must be removed too.
  const [row] = await loadRows(tx.db, 'id', [id]);
  if (row) return removeByIds(tx, [row.message_id]);
  await addTombstones(tx, [tombstoneOfBytes(await readRaw(tx.db, id))]);
  await deleteWithOwned(tx.db, 'copy', [id]);
  return { copies: [id], mails: [] };
}

interface RemovalOptions extends Partial<Pick<Moderating, 'by' | 'note'>> {
  setAside?: number[] | undefined;
  withdrawn?: boolean | undefined;
}

/** Lists the mail to remove: what has these Message-IDs or matches, and on request all that is hidden. */
export async function findRemovable(db: Database, typedIds: string[], matches: number[], hidden: boolean) {
  const messageIds = typedIds.map(normaliseMessageId).filter((id) => !id.includes('\0'));
  const named = (await findByMessageIds(db, messageIds)).map(({ id }) => id);
  const shown = await loadMails(db, 'id', new Set([...named, ...matches]));
  const withheld = [
    ...(await loadWithheld(db, 'message_id', messageIds)),
    ...(await loadWithheld(db, 'status', hidden ? ['hidden'] : [])),
  ];
  return toOutcome(null, [
    ...withheld,
    ...shown.map(({ row, facts }) => ({ ...row, subject: facts.subject })),
  ]).items;
}

/** Erases all these mails, or none if one is unknown. Returns the number of copies erased. */
export async function removeMail(
  store: Store,
  typedIds: string[],
  { setAside = [], withdrawn = false, by = 'operator', note }: RemovalOptions = {},
): Promise<number> {
  const messageIds = [...new Set(typedIds.map(normaliseMessageId))];
  // This runs outside the lock because the backlog can be long. Indexing erases any copy that arrives meanwhile.
  const unindexed = await findUnindexedCopies(store.read, messageIds.map(tombstoneOf));
  const copies = await inTransaction(
    store,
    async (tx) => {
      const erased: Removal[] = [];
      for (const id of new Set(setAside)) erased.push(await removeSetAside(tx, id));
      erased.push(await removeByIds(tx, messageIds, unindexed));
      if (withdrawn) erased.push(await removeWithdrawn(tx));
      await eraseDurable(
        tx,
        erased.flatMap(({ mails }) => mails),
      );
      // A maintainer's word on a reviewer may have been erased with the rest.
      await judgeClaims(tx, await loadJudgedClaims(tx.db));
      await forgetDependentsRefs(tx.db);
      const mails = new Set(erased.flatMap((each) => each.copies)).size;
      if (mails > 0) await noteModeration(tx, 'remove', { by, note }, { mails });
      return mails;
    },
    HISTORY,
  );
  await expireRefs(store);
  await purgeEpochs(store);
  return copies;
}
