import { hash as hashOf } from 'node:crypto';
import type { IncomingMail } from '../../sources/incoming.ts';
import { findTombstones } from '../../store/admin/erase.ts';
import { addPending } from '../../store/ingest/pending.ts';
import { addDeliveries, findByHash, insertRawMails, type PackedMail } from '../../store/ingest/raw-mails.ts';
import type { Database } from '../../store/schema.ts';
import { holdsRows } from '../../store/admin/tables.ts';
import { pack } from './compression.ts';
import { tombstonesOf } from './tombstones.ts';

export interface Delivery extends IncomingMail {
  lists: string[];
  notify: boolean;
}

export interface PreparedMail extends Omit<Delivery, 'raw'> {
  hash: string;
  /** Null when the archive has these bytes already. */
  packed: PackedMail | null;
}

async function withoutTombstoned(db: Database, deliveries: Delivery[]): Promise<Delivery[]> {
  if (!(await holdsRows(db, 'tombstones'))) return deliveries;
  const marks = deliveries.map(({ raw }) => tombstonesOf(raw));
  const found = await findTombstones(db, marks.flat());
  return deliveries.filter((_, at) => !marks[at]?.some((mark) => found.has(mark)));
}

/** Hashes and compresses mail, which is best done before the write lock is taken. */
export async function prepare(db: Database, deliveries: Delivery[]): Promise<PreparedMail[]> {
  const hashed = (await withoutTombstoned(db, deliveries)).map((delivery) => ({
    ...delivery,
    sha256: hashOf('sha256', delivery.raw, 'buffer'),
  }));
  const stored = await findByHash(
    db,
    hashed.map(({ sha256 }) => sha256),
  );
  return Promise.all(
    hashed.map(async ({ raw, sha256, ...delivery }) => {
      const hash = sha256.toString('hex');
      return {
        ...delivery,
        hash,
        packed: stored.has(hash) ? null : { sha256, size: delivery.size, deflated: await pack(raw) },
      };
    }),
  );
}

export interface Accepted {
  /** Null when there is nothing to index. */
  batch: number | null;
  mails: { raw: number; isNew: boolean }[];
}

/** Stores mail and notes that it waits to be indexed. Once this commits, the mail is safe. */
export async function accept(db: Database, mails: PreparedMail[]): Promise<Accepted> {
  const hashes = mails.map(({ hash }) => Buffer.from(hash, 'hex'));
  const seen = new Set((await findByHash(db, hashes)).keys());
  const isNew = mails.map(({ hash }) => !seen.has(hash) && !!seen.add(hash));
  await insertRawMails(
    db,
    mails.flatMap(({ packed }, at) => (packed && isNew[at] ? [packed] : [])),
    Date.now(),
  );

  const ids = await findByHash(db, hashes);
  const stored = mails.flatMap((mail, at) => {
    const raw = ids.get(mail.hash);
    return raw === undefined ? [] : [{ ...mail, raw, isNew: isNew[at] ?? false }];
  });
  const delivered = await addDeliveries(
    db,
    stored.flatMap(({ raw, lists, origin }) => lists.map((list) => ({ raw, list, origin }))),
  );
  const batch = await addPending(
    db,
    stored.filter(({ raw }) => delivered.has(raw)),
  );
  return { batch, mails: stored.map((mail) => ({ raw: mail.raw, isNew: mail.isNew })) };
}
