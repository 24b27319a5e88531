import { hash as hashOf } from 'node:crypto';
import { group } from 'd3-array';
import type { IncomingMail } from '../../sources/incoming.ts';
import { findTombstones } from '../../store/admin/tombstones.ts';
import { hasRows } from '../../store/admin/tables.ts';
import { addDueVerifications } from '../../store/authenticity/verifications.ts';
import { insertRows } from '../../store/chunks.ts';
import { addPending } from '../../store/ingest/pending.ts';
import { addReceipts, findByHash, insertRawMails } from '../../store/ingest/raw-mails.ts';
import { replaceOrigins } from '../../store/ingest/receipts.ts';
import type { Database } from '../../store/schema.ts';
import { indexParsedMail } from '../index/index-mail.ts';
import { tombstonesOf } from '../index/tombstones.ts';
import { compress } from '../parse/compression.ts';
import { asStored, type ExtractedMail, type ExtractionFailure, type MailToParse } from '../parse/extract.ts';
import type { Transaction } from '../transaction.ts';
import { noteArrivals } from '../withdrawals/bring-back.ts';
import { loadRedactions } from '../../store/moderation/redactions.ts';
import { holdCopies } from '../index/withhold.ts';

export interface Timing {
  isNews: boolean;
  /** Whether it came while the archive was watching its list. All news did. */
  isLive?: boolean | undefined;
  /** It is live, and has its header as it was sent, so its signature can be checked. */
  isVerifiable?: boolean | undefined;
  /** It was read from a file, and so commands nothing, even as news. */
  isImported?: boolean | undefined;
}

export interface Destination extends Timing {
  lists: string[];
  /** The operator's spam filter flagged it, so it waits for a moderator. */
  isHeld?: boolean | undefined;
}
/** One commit can hold several of a source's batches, which stay apart if they become pending. */
export type ReceivedMail = IncomingMail & Destination & { sourceBatch?: number | undefined };
type Parsed = ExtractedMail | ExtractionFailure;

export interface PreparedMail extends Omit<ReceivedMail, 'raw'> {
  sha256: Buffer;
  /** The SHA-256 in hex. */
  hash: string;
  /** This is missing if the archive already has these bytes. */
  compressed: Buffer | undefined;
  result: Parsed | undefined;
}

async function withoutTombstoned(db: Database, mails: ReceivedMail[]): Promise<ReceivedMail[]> {
  if (!(await hasRows(db, 'tombstones'))) return mails;
  const tombstones = mails.map(({ raw }) => tombstonesOf(raw));
  const found = await findTombstones(db, tombstones.flat());
  return mails.filter((_, at) => !tombstones[at]?.some((tombstone) => found.has(tombstone)));
}

/** Replaces their bytes. They keep the hash that they came with, as the copies that were redacted in the archive do. */
async function redactLacking(db: Database, mails: ReceivedMail[]): Promise<void> {
  const redactions = await loadRedactions(db);
  if (redactions.length === 0) return;
  const { keepingIds, redactMail, Redactor } = await import('./redacting.ts');
  const redactor = new Redactor(redactions);
  for (const mail of mails)
    mail.raw = (await keepingIds(db, redactor, () => redactMail(mail.raw, redactor))) ?? mail.raw;
}

/**
 * Does what needs no write lock. It leaves out the mail that an operator has removed, and has the mail that the
 * archive lacks parsed and compressed. If parsing fails, the mail is only prepared for storing.
 */
export async function prepareMails(
  db: Database,
  received: ReceivedMail[],
  parse?: (mails: MailToParse[]) => Promise<Parsed[]>,
): Promise<PreparedMail[]> {
  const mails = (await withoutTombstoned(db, received)).map((mail) => {
    const hash = hashOf('sha256', mail.raw);
    return { mail, hash, sha256: Buffer.from(hash, 'hex') };
  });
  const stored = await findByHash(
    db,
    mails.map(({ sha256 }) => sha256),
  );
  await redactLacking(
    db,
    mails.flatMap(({ mail, hash }) => (stored.has(hash) ? [] : mail)),
  );
  const now = Date.now();
  const lacking = mails.flatMap(({ mail: { raw, size }, hash }, id) =>
    stored.has(hash) ? [] : { id, size, received: now, raw },
  );
  const results = new Map((await parse?.(lacking).catch(() => []))?.map((result) => [result.id, result]));
  const prepared: PreparedMail[] = [];
  for (const [id, { mail, hash, sha256 }] of mails.entries()) {
    const { raw, ...rest } = mail;
    const result = results.get(id);
    const fromParser = result && 'compressed' in result ? result.compressed : undefined;
    const compressed = stored.has(hash) ? undefined : (fromParser ?? (await compress(raw)));
    prepared.push({ ...rest, sha256, hash, compressed, result });
  }
  return prepared;
}

export interface AcceptedBatch {
  /** The ids of the batches that are left to index. */
  pending: number[];
  /** What was parsed ahead of the mail in those, by its id. */
  parsed: Map<number, Parsed>;
  mails: (PreparedMail & { raw: number; isNew: boolean })[];
  /** The ids of the mails that were indexed at once and are shown. */
  shown: Set<number>;
}

async function storeRawMails({ db, now }: Transaction, mails: PreparedMail[]) {
  // Earlier batches and other writers may have stored some since they were prepared.
  const ids = await findByHash(
    db,
    mails.map(({ sha256 }) => sha256),
  );
  const fresh = new Map<string, PreparedMail>();
  for (const mail of mails)
    if (mail.compressed && !ids.has(mail.hash) && !fresh.has(mail.hash)) fresh.set(mail.hash, mail);
  const rows = [...fresh.values()].flatMap(
    ({ sha256, size, compressed, isNews, isLive = isNews, isImported }) =>
      compressed ? { sha256, size, compressed, isLive, isImported } : [],
  );
  const added = await insertRawMails(db, rows, now);
  for (const [at, hash] of [...fresh.keys()].entries()) ids.set(hash, added[at] ?? 0);
  return mails.flatMap((mail) => {
    const raw = ids.get(mail.hash);
    return raw === undefined ? [] : { raw, isNew: fresh.get(mail.hash) === mail, ...mail };
  });
}

/** Stores mail, and indexes it or marks it as pending. Once the transaction commits, the mail is safe. */
export async function acceptMails(tx: Transaction, prepared: PreparedMail[]): Promise<AcceptedBatch> {
  const { db, now } = tx;
  const mails = await storeRawMails(tx, prepared);
  const [fresh, known] = [mails.filter(({ isNew }) => isNew), mails.filter(({ isNew }) => !isNew)];
  const receiptsOf = (some: typeof mails) =>
    some.flatMap(({ raw, lists, origin }) => [...new Set(lists)].map((list) => ({ raw, list, origin })));
  await insertRows(db, 'receipts', receiptsOf(fresh));
  await holdCopies(
    db,
    fresh.filter(({ isHeld }) => isHeld),
  );
  await addDueVerifications(
    db,
    fresh.flatMap(({ raw, isVerifiable }) => (isVerifiable ? raw : [])),
    now,
  );
  const newOnList = await addReceipts(db, receiptsOf(known));
  for (const { raw } of fresh) newOnList.add(raw);
  const claimed = known.filter(({ raw, canBePurged }) => canBePurged && !newOnList.has(raw));
  await replaceOrigins(db, receiptsOf([...new Map(claimed.map((mail) => [mail.raw, mail])).values()]));
  const returning = await noteArrivals(db, known);

  const parsed = fresh.flatMap(({ raw, result, isNews }) =>
    result ? Object.assign(asStored(result, raw, now), { isNews }) : [],
  );
  // If one was not parsed, as one that another list has already, all wait, so that ids and events keep the mail's order.
  if (parsed.length > 0 && parsed.length === newOnList.size + returning.size)
    return { pending: [], parsed: new Map(), mails, shown: new Set(await indexParsedMail(tx, parsed, true)) };
  const waiting = mails.filter(({ raw }) => newOnList.has(raw));
  const pending: (number | null)[] = [];
  for (const batch of group(waiting, ({ sourceBatch }) => sourceBatch).values())
    pending.push(await addPending(db, batch));
  pending.push(
    await addPending(
      db,
      [...returning].map((raw) => ({ raw, isNews: false })),
    ),
  );
  return {
    pending: pending.filter((batch) => batch !== null),
    parsed: new Map(parsed.map((result) => [result.id, result])),
    mails,
    shown: new Set(),
  };
}
