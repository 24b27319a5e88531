import { inChunks } from '../chunks.ts';
import type { Database } from '../schema.ts';

export async function findTombstones(db: Database, hashes: string[]): Promise<Set<string>> {
  const rows = await inChunks(hashes, (chunk) =>
    db.selectFrom('tombstones').select('sha256').where('sha256', 'in', chunk),
  );
  return new Set(rows.map(({ sha256 }) => sha256));
}

/** Takes copies out of the index and of what waits for it, and keeps their bytes. */
export async function unindexCopies(db: Database, ids: number[]): Promise<void> {
  for (const table of ['pending', 'set_aside', 'copies'] as const)
    await inChunks(ids, (chunk) => db.deleteFrom(table).where('raw', 'in', chunk));
}

export async function eraseRawMails(db: Database, ids: number[]): Promise<void> {
  await unindexCopies(db, ids);
  for (const table of ['receipts', 'shown_copies', 'withdrawals'] as const)
    await inChunks(ids, (chunk) => db.deleteFrom(table).where('raw', 'in', chunk));
  await inChunks(ids, (chunk) => db.deleteFrom('raw_mails').where('id', 'in', chunk));
}

export async function eraseEvents(db: Database, ids: number[]): Promise<void> {
  await inChunks(ids, (chunk) => db.deleteFrom('outbox').where('event', 'in', chunk));
  await inChunks(ids, (chunk) => db.deleteFrom('events').where('id', 'in', chunk));
}
