// The operator's word on what a source has withdrawn.
import { groups } from 'd3-array';
import { normaliseMessageId } from '../../mail/message-id.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { addPending } from '../../store/ingest/pending.ts';
import type { WithdrawalRow, WithdrawalStatus } from '../../store/ingest/schema.ts';
import { countWithdrawals, listWithdrawals, updateWithdrawals } from '../../store/ingest/withdrawals.ts';
import type { Database } from '../../store/schema.ts';
import { NotFound } from '../errors.ts';
import type { Extractor } from '../parse/extract.ts';
import { indexAllPending } from '../index/pipeline.ts';
import { toIso } from '../phrases/time.ts';
import { inTransaction } from '../transaction.ts';
import { restoreReceipts } from './bring-back.ts';
import { carryOutWithdrawals, countMails } from './carry-out.ts';

const COPIES_PER_BATCH = 400;

/** Without Message-IDs, it means all that have the status. */
export interface Choice {
  list?: string | undefined;
  messageIds: string[];
  by: string;
}

export async function describeWithdrawals(db: Database, list?: string) {
  return (await listWithdrawals(db, ['held', 'withdrawn', 'kept'], list)).map((row) => ({
    messageId: row.message_id,
    copy: row.raw,
    list: row.list,
    from: row.sender,
    origin: row.origin,
    status: row.status,
    by: row.actor,
    date: toIso(row.changed),
  }));
}

/** How many mails of each list are withdrawn, and how many wait for the operator. */
export async function summariseWithdrawals(db: Database) {
  return groups(await countWithdrawals(db), ({ list }) => list).map(([list, counts]) => {
    const count = (status: WithdrawalStatus) => counts.find((each) => each.status === status)?.mails ?? 0;
    return { list, held: count('held'), withdrawn: count('withdrawn') };
  });
}

async function choose(db: Database, statuses: WithdrawalStatus[], { list, messageIds }: Choice) {
  const rows = await listWithdrawals(db, statuses, list);
  const named = new Set<string | null>(messageIds.map(normaliseMessageId));
  const known = new Set(rows.map(({ message_id }) => message_id));
  const unknown = [...named].find((id) => !known.has(id));
  if (unknown || rows.length === 0)
    throw new NotFound(
      `${unknown ? `<${unknown}> is not` : 'no mail is'} ${statuses.join(' or ')}; "patchtrail withdrawals list" shows what is`,
    );
  return named.size > 0 ? rows.filter(({ message_id }) => named.has(message_id)) : rows;
}

/** Lets held withdrawals happen, and returns how many mails left. A mail that was kept can be named too. */
export async function acceptWithdrawals(store: Store, extractor: Extractor, choice: Choice): Promise<number> {
  const rows = await inTransaction(store, async ({ db }) => {
    const chosen = await choose(db, choice.messageIds.length > 0 ? ['held', 'kept'] : ['held'], choice);
    await updateWithdrawals(db, chosen, { status: 'asked', actor: choice.by });
    return chosen;
  });
  for (const list of new Set(rows.map((row) => row.list))) await carryOutWithdrawals(store, extractor, list);
  await indexAllPending(store, extractor);
  return countMails(rows);
}

async function keep(db: Database, rows: WithdrawalRow[], actor: string, now: number): Promise<void> {
  await updateWithdrawals(db, rows, { status: 'kept', actor, changed: now });
  const restored = [...(await restoreReceipts(db, rows))].map((raw) => ({ raw, isNews: false }));
  while (restored.length > 0) await addPending(db, restored.splice(0, COPIES_PER_BATCH));
}

/** Keeps mail on its list whatever the source says, and returns how many mails. With `withdrawn`, it brings them back. */
export async function keepMail(
  store: Store,
  extractor: Extractor,
  status: 'held' | 'withdrawn',
  choice: Choice,
) {
  const count = await inTransaction(store, async ({ db, now }) => {
    const rows = await choose(db, [status], choice);
    await keep(db, rows, choice.by, now);
    return countMails(rows);
  });
  await indexAllPending(store, extractor);
  return count;
}
