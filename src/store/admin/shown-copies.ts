import { inChunks } from '../chunks.ts';
import type { Database } from '../schema.ts';

/** Returns the copies that the operator chose for any of these Message-IDs. */
export async function findChosenCopies(db: Database, messageIds: string[]): Promise<Set<number>> {
  const rows = await inChunks(messageIds, (chunk) =>
    db.selectFrom('shown_copies').select('raw').where('message_id', 'in', chunk),
  );
  return new Set(rows.map(({ raw }) => raw));
}

export async function saveChosenCopy(db: Database, message_id: string, raw: number): Promise<void> {
  await db
    .insertInto('shown_copies')
    .values({ message_id, raw })
    .onConflict((conflict) => conflict.column('message_id').doUpdateSet({ raw }))
    .execute();
}

export function loadCopyDetails(db: Database, message: number) {
  return db
    .selectFrom('copies')
    .innerJoin('raw_mails', 'raw_mails.id', 'copies.raw')
    .select(['raw_mails.id', 'content_hash', 'size', 'received', 'compressed'])
    .where('message', '=', message)
    .orderBy('copies.raw')
    .execute();
}
