import { hash as hashOf } from 'node:crypto';
import type { IncomingMail } from '../../sources/incoming.ts';
import { findTombstones } from '../../store/admin/tombstones.ts';
import { hasRows } from '../../store/admin/tables.ts';
import { addPending } from '../../store/ingest/pending.ts';
import {
  addReceipts,
  findByHash,
  insertRawMails,
  type CompressedMail,
} from '../../store/ingest/raw-mails.ts';
import { replaceOrigins } from '../../store/ingest/receipts.ts';
import type { Database } from '../../store/schema.ts';
import type { Transaction } from '../transaction.ts';
import { noteArrivals } from '../withdrawals/bring-back.ts';
import { compress } from '../parse/compression.ts';
import { tombstonesOf } from '../index/tombstones.ts';

export interface ReceivedMail extends IncomingMail {
  lists: string[];
  isNews: boolean;
  /** Whether it came while the archive was watching its list. All news did. */
  isLive?: boolean | undefined;
}

export interface HashedMail extends ReceivedMail {
  sha256: Buffer;
  /** The SHA-256 in hex. */
  hash: string;
  isStored: boolean;
}

export interface PreparedMail extends Omit<ReceivedMail, 'raw'> {
  hash: string;
  /** This is null if the archive already has these bytes. */
  compressed: CompressedMail | null;
}

async function withoutTombstoned(db: Database, mails: ReceivedMail[]): Promise<ReceivedMail[]> {
  if (!(await hasRows(db, 'tombstones'))) return mails;
  const tombstones = mails.map(({ raw }) => tombstonesOf(raw));
  const found = await findTombstones(db, tombstones.flat());
  return mails.filter((_, at) => !tombstones[at]?.some((tombstone) => found.has(tombstone)));
}

/** Leaves out the mail that an operator has removed, and tells which of the rest the archive has. */
export async function hashMails(db: Database, mails: ReceivedMail[]): Promise<HashedMail[]> {
  const hashed = (await withoutTombstoned(db, mails)).map((mail) => {
    const sha256 = hashOf('sha256', mail.raw, 'buffer');
    return { ...mail, sha256, hash: sha256.toString('hex') };
  });
  const stored = await findByHash(
    db,
    hashed.map(({ sha256 }) => sha256),
  );
  return hashed.map((mail) => Object.assign(mail, { isStored: stored.has(mail.hash) }));
}

/** `deflated` is the mail, if another process has compressed it already. */
export async function prepareMail(mail: HashedMail, deflated?: Buffer): Promise<PreparedMail> {
  const { raw, sha256, isStored, ...kept } = mail;
  if (isStored) return { ...kept, compressed: null };
  return { ...kept, compressed: { sha256, size: mail.size, deflated: deflated ?? (await compress(raw)) } };
}

/** Hashes and compresses mail, which is best done before the write lock is taken. */
export async function prepareMails(db: Database, mails: ReceivedMail[]): Promise<PreparedMail[]> {
  return Promise.all((await hashMails(db, mails)).map((mail) => prepareMail(mail)));
}

export interface AcceptedBatch {
  /** The id of the pending batch, or null if there is nothing to index. */
  batch: number | null;
  /** How many mails that batch has. */
  pending: number;
  mails: { raw: number; isNew: boolean; hash: string }[];
}

/** Stores mail and marks it as pending. Once the transaction commits, the mail is safe. */
export async function acceptMails({ db, now }: Transaction, mails: PreparedMail[]): Promise<AcceptedBatch> {
  const hashes = mails.map(({ hash }) => Buffer.from(hash, 'hex'));
  const seen = new Set((await findByHash(db, hashes)).keys());
  const isNew = mails.map(({ hash }) => !seen.has(hash) && !!seen.add(hash));
  await insertRawMails(
    db,
    mails.flatMap(({ compressed, isNews, isLive = isNews }, at) =>
      compressed && isNew[at] ? { ...compressed, isLive } : [],
    ),
    now,
  );

  const ids = await findByHash(db, hashes);
  const stored = mails.flatMap((mail, at) => {
    const raw = ids.get(mail.hash);
    return raw === undefined ? [] : [{ ...mail, raw, isNew: isNew[at] ?? false }];
  });
  const receiptsOf = (some: typeof stored) =>
    some.flatMap(({ raw, lists, origin }) => lists.map((list) => ({ raw, list, origin })));
  const newOnList = await addReceipts(db, receiptsOf(stored));
  const claimed = stored.filter(({ raw, canBePurged }) => canBePurged && !newOnList.has(raw));
  await replaceOrigins(db, receiptsOf([...new Map(claimed.map((mail) => [mail.raw, mail])).values()]));
  const returning = await noteArrivals(
    db,
    stored.filter((mail) => !mail.isNew),
  );
  const batch = await addPending(db, [
    ...stored.filter(({ raw }) => newOnList.has(raw)),
    ...[...returning].map((raw) => ({ raw, isNews: false })),
  ]);
  return {
    batch,
    pending: newOnList.size + returning.size,
    mails: stored.map((mail) => ({ raw: mail.raw, isNew: mail.isNew, hash: mail.hash })),
  };
}
