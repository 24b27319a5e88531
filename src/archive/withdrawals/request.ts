// Notes which copies a source wants off a list. Nothing leaves until the sync has ended and its size is known.
import { hash } from 'node:crypto';
import { group, index } from 'd3-array';
import type { Withdrawals } from '../../sources/source.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { findByMessageIds, loadCopies, loadRows } from '../../store/index/messages.ts';
import { findByHash } from '../../store/ingest/raw-mails.ts';
import { findCopies, loadReceipts } from '../../store/ingest/receipts.ts';
import { addWithdrawals, loadWithdrawals } from '../../store/ingest/withdrawals.ts';
import type { Database, Schema } from '../../store/schema.ts';
import type { Extractor } from '../parse/extract.ts';
import type { Transaction } from '../transaction.ts';

/** What copies of the same mail share. A stranger's mail that reuses the Message-ID has another hash. */
type Content = Pick<Schema['copies'], 'message' | 'content_hash'>;

export interface WithdrawalRequest {
  list: string;
  /** The origin of each mail from the source starts with this. */
  prefix: string;
  /** The stored copies that have the very bytes that were withdrawn. */
  raws: number[];
  contents: { messageId: string; content_hash: string }[];
  /** It looks like damage to the source, so it waits for the operator however small it is. */
  isDoubtful?: boolean;
}

const keyOf = ({ message, content_hash }: Content) => `${message} ${content_hash}`;

/** Parses the withdrawn mail, which is best done before the write lock is taken. */
export async function prepareWithdrawal(
  store: Store,
  extractor: Extractor,
  list: string,
  { prefix, mails }: Withdrawals,
): Promise<WithdrawalRequest> {
  const stored = await findByHash(
    store.read,
    mails.map(({ raw }) => hash('sha256', raw, 'buffer')),
  );
  const toParse = mails.map(({ raw, size }, id) => ({ id, size, received: Date.now(), raw }));
  const contents = (await extractor(toParse, store.fullText.form)).flatMap((result) =>
    'facts' in result ? [{ messageId: result.facts.messageId, content_hash: result.contentHash }] : [],
  );
  return { list, prefix, raws: [...stored.values()], contents };
}

async function loadReceiptsOn(db: Database, list: string, raws: number[]) {
  return (await loadReceipts(db, raws)).filter((receipt) => receipt.list === list);
}

/** Finds the copies of these mails that reached the list by another way. None counts if the source still has one. */
async function findOtherArrivals(
  db: Database,
  { list, prefix, raws }: WithdrawalRequest,
  contents: Content[],
) {
  const [wanted, exact] = [new Set(contents.map(keyOf)), new Set(raws)];
  const all = await loadCopies(db, [...new Set(contents.map(({ message }) => message))]);
  const copies = all.filter((copy) => wanted.has(keyOf(copy)) && !exact.has(copy.raw));
  const ids = copies.map(({ raw }) => raw);
  const leaving = new Set(
    (await loadWithdrawals(db, 'raw', ids)).flatMap((row) =>
      row.list === list && row.status !== 'returned' ? row.raw : [],
    ),
  );
  const fromSource = new Set(
    (await loadReceiptsOn(db, list, ids)).flatMap(({ raw, origin }) =>
      origin.startsWith(prefix) && !leaving.has(raw) ? raw : [],
    ),
  );
  return [...group(copies, keyOf).values()].flatMap((same) =>
    same.some(({ raw }) => fromSource.has(raw)) ? [] : same,
  );
}

/** Pending mail must be indexed first, or its copies are missed. */
export async function requestWithdrawal({ db, now }: Transaction, request: WithdrawalRequest): Promise<void> {
  const { list, raws, contents, isDoubtful } = request;
  const exact = await findCopies(db, raws);
  const named = await findByMessageIds(db, new Set(contents.map(({ messageId }) => messageId)));
  const idOf = new Map(named.map(({ message_id, id }) => [message_id, id]));
  const others = await findOtherArrivals(db, request, [
    ...exact,
    ...contents.map(({ messageId, content_hash }) => ({ message: idOf.get(messageId) ?? 0, content_hash })),
  ]);
  const copies = index([...exact, ...others], ({ raw }) => raw);
  const causes = new Map(exact.map((copy) => [keyOf(copy), copy.raw]));
  const mails = await loadRows(
    db,
    'id',
    [...copies.values()].map(({ message }) => message),
  );
  const mailOf = index(mails, ({ id }) => id);
  const receipts = await loadReceiptsOn(db, list, [...raws, ...others.map(({ raw }) => raw)]);
  const isOther = new Set(others);
  await addWithdrawals(
    db,
    receipts.map((receipt) => {
      const copy = copies.get(receipt.raw);
      const mail = copy && mailOf.get(copy.message);
      return {
        ...receipt,
        message_id: mail?.message_id ?? null,
        sender: mail?.sender ?? null,
        content_hash: copy?.content_hash ?? null,
        cause: (copy && isOther.has(copy) && causes.get(keyOf(copy))) || null,
        was_shown: 0,
        status: isDoubtful ? 'held' : 'asked',
        actor: null,
        changed: now,
      };
    }),
  );
}
