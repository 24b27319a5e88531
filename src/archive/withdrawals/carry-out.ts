// Takes withdrawn mail out of sight. Its bytes, ids and events, and all that people set on it, stay dormant.
import { groups } from 'd3-array';
import { loadCopyDetails } from '../../store/admin/shown-copies.ts';
import { deleteOwned } from '../../store/delete.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { loadCopies, loadRows } from '../../store/index/messages.ts';
import { deleteReceipts, findCopies, withoutReceipts } from '../../store/ingest/receipts.ts';
import type { WithdrawalRow } from '../../store/ingest/schema.ts';
import {
  countMailOn,
  listWithdrawals,
  loadWithdrawals,
  updateWithdrawals,
} from '../../store/ingest/withdrawals.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { DAY_MS } from '../../store/time.ts';
import { judgeCopies } from '../authenticity/judge.ts';
import { dropMails, reportLeaving } from '../index/drop-mails.ts';
import { markSaved } from '../index/index-mail.ts';
import { indexBacklog } from '../index/pipeline.ts';
import { retiringChecks } from '../index/returning.ts';
import { saveExtracts } from '../index/save-extracts.ts';
import type { Extractor } from '../parse/extract.ts';
import { HISTORY, inTransaction, type Transaction } from '../transaction.ts';

/** A moderator takes this many mails off a list in a day, whatever its size. */
const FEW_MAILS = 10;
/** More than this in a day, or than half of a list, is more likely a fault of the source than spam. */
const MANY_MAILS = 100;
const MAILS_PER_TRANSACTION = 200;

const mailOf = ({ message_id, raw }: WithdrawalRow) => message_id ?? raw;
export const countMails = (rows: WithdrawalRow[]) => new Set(rows.map(mailOf)).size;

/** The day's earlier withdrawals count too, since a sync can come while the source is still at it. */
async function holdIfMany({ db, now }: Transaction, list: string): Promise<void> {
  const undecided = (rows: WithdrawalRow[]) => rows.filter(({ actor }) => actor === null);
  const asked = undecided(await listWithdrawals(db, ['asked'], list));
  const done = countMails(undecided(await listWithdrawals(db, ['withdrawn'], list, now - DAY_MS)));
  const held = await listWithdrawals(db, ['held'], list, now - DAY_MS);
  const all = done + countMails([...asked, ...held]);
  const isMany = all > FEW_MAILS && (all > MANY_MAILS || 2 * all > done + (await countMailOn(db, list)));
  if (isMany) await updateWithdrawals(db, asked, { status: 'held' });
}

async function noteShown(db: Database, mails: MessageRow[]): Promise<void> {
  const rows = await loadWithdrawals(
    db,
    'message_id',
    mails.map(({ message_id }) => message_id),
  );
  const shown = new Set(mails.map(({ id }) => id));
  for (const [wasShown, some] of groups(rows, ({ raw }) => shown.has(raw)))
    await updateWithdrawals(db, some, { was_shown: wasShown ? 1 : 0 });
}

/** This parses under the write lock, so that the mail is never absent. */
async function showCopiesLeft(tx: Transaction, extractor: Extractor, mails: MessageRow[]): Promise<void> {
  const copies = [];
  for (const { id } of mails) copies.push(...(await loadCopyDetails(tx.db, id)));
  const extracts = (await extractor(copies, tx.fullText.form)).filter((result) => 'facts' in result);
  const readable = new Set(extracts.map(({ facts }) => facts.messageId));
  const unreadable = mails.find(({ message_id }) => !readable.has(message_id));
  if (unreadable) throw new Error(`cannot read any copy that is left of <${unreadable.message_id}>`);
  const judged = await judgeCopies(
    tx.db,
    extracts.map((each) => ({ ...each, isNews: false })),
  );
  await markSaved(tx, await saveExtracts(tx, judged));
}

async function withdraw(tx: Transaction, extractor: Extractor, list: string, planned: WithdrawalRow[]) {
  const { db, now } = tx;
  const current = await loadWithdrawals(
    db,
    'raw',
    planned.map(({ raw }) => raw),
  );
  const rows = current.filter((row) => row.list === list && row.status === 'asked');
  await updateWithdrawals(db, rows, { status: 'withdrawn', changed: now });
  const raws = rows.map(({ raw }) => raw);
  const ids = [...new Set((await findCopies(db, raws)).map(({ message }) => message))];
  const mails = await loadRows(db, 'id', ids);
  const messageIds = mails.map(({ message_id }) => message_id);

  await retiringChecks(db, messageIds, async () => {
    await deleteReceipts(db, list, raws);
    await deleteOwned(db, 'copy', await withoutReceipts(db, raws), { keepDurable: true });
    await reportLeaving(tx, mails);
    const staying = new Set((await loadCopies(db, ids)).map(({ message }) => message));
    const leaving = mails.filter(({ id }) => !staying.has(id));
    await noteShown(db, leaving);
    if (leaving.length > 0) await dropMails(tx, leaving);
    if (staying.size > 0) await showCopiesLeft(tx, extractor, await loadRows(db, 'id', staying));
  });
  return countMails(rows);
}

/** Carries out what was asked of a list, unless it is so much that the operator must decide. Returns how many mails. */
export async function carryOutWithdrawals(store: Store, extractor: Extractor, list: string) {
  if ((await listWithdrawals(store.read, ['asked'], list)).length === 0) return 0;
  await indexBacklog(store, extractor);
  const asked = await inTransaction(store, async (tx) => {
    await holdIfMany(tx, list);
    return groups(await listWithdrawals(tx.db, ['asked'], list), mailOf);
  });
  let withdrawn = 0;
  while (asked.length > 0) {
    const rows = asked.splice(0, MAILS_PER_TRANSACTION).flatMap(([, copies]) => copies);
    withdrawn += await inTransaction(store, (tx) => withdraw(tx, extractor, list, rows), HISTORY);
  }
  return withdrawn;
}
