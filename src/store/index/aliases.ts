import { inChunks, insertMissingRows } from '../chunks.ts';
import type { Database } from '../schema.ts';

export type AliasPair = [address: string, sameAs: string];

/** Loads the pairs from one repository, or from everywhere. */
export async function loadAliasPairs(db: Database, repository?: number): Promise<AliasPair[]> {
  const rows = await db
    .selectFrom('aliases')
    .select(['address', 'same_as'])
    .$if(repository !== undefined, (query) => query.where('repository', '=', repository ?? 0))
    .execute();
  return rows.map(({ address, same_as }) => [address, same_as]);
}

export async function replaceAliasPairs(db: Database, repository: number, pairs: AliasPair[]): Promise<void> {
  await db.deleteFrom('aliases').where('repository', '=', repository).execute();
  await insertMissingRows(
    db,
    'aliases',
    pairs.map(([address, same_as]) => ({ repository, address, same_as })),
  );
}

export async function countSentBy(db: Database, addresses: string[]): Promise<Map<string, number>> {
  const rows = await inChunks(addresses, (chunk) =>
    db
      .selectFrom('messages')
      .select((eb) => ['sender', eb.fn.countAll<number>().as('count')])
      .where('sender', 'in', chunk)
      .groupBy('sender'),
  );
  return new Map(rows.map(({ sender, count }) => [sender, count]));
}

/** Whose turn it is depends on whether these name one person. */
const ROLES_IN_TURN = ['Author', 'Reviewed-by', 'Acked-by', 'Nacked-by'];

/** Finds the mails that these addresses sent, wrote the patch of, or are credited with a review of. */
export async function findMailsInvolving(db: Database, addresses: string[]): Promise<number[]> {
  const rows = await inChunks(addresses, (chunk) =>
    db
      .selectFrom('messages')
      .select('id as message')
      .where('sender', 'in', chunk)
      .union(
        db
          .selectFrom('credits')
          .select('message')
          .where('email', 'in', chunk)
          .where('role', 'in', ROLES_IN_TURN),
      )
      .union(db.selectFrom('reviews').select('message').where('email', 'in', chunk)),
  );
  return rows.map(({ message }) => message);
}
