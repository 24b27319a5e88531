import { sql, type SqlBool } from 'kysely';
import { precompiledIn } from '../precompiled.ts';
import type { Database } from '../schema.ts';

export type Tally = Record<'reviewed' | 'acked' | 'tested' | 'nacked', number>;

/** The trailers that count as having reviewed a patch. */
export const APPROVALS = ['Reviewed-by', 'Acked-by'];

const TALLIED = new Map<string, keyof Tally>([
  ['Reviewed-by', 'reviewed'],
  ['Acked-by', 'acked'],
  ['Tested-by', 'tested'],
  ['Nacked-by', 'nacked'],
]);

export const REVIEW_ROLES = [...TALLIED.keys()];

/** Whether a review comes from the reviewer's address, or from one that is tied to it. */
export const IS_OWN = sql<SqlBool>`(from_sender = 1 or exists (select 1 from ties
  where ties.claimant = reviews.claimant and ties.claimed = reviews.claimed and confirmation <> 'rejected'))`;

/** Such a review counts, unless it is not clear which patches it is for. */
export const IS_COUNTED = sql<SqlBool>`(has_unclear_scope = 0 and ${IS_OWN})`;

export function emptyTally(): Tally {
  return { reviewed: 0, acked: 0, tested: 0, nacked: 0 };
}

const selectGiven = precompiledIn((db, messages: number[]) => {
  const from = (table: 'credits' | 'reviews') =>
    db
      .selectFrom(table)
      .select((eb) => ['message', 'role', eb.fn.coalesce('email', 'name').as('person')])
      .where('message', 'in', messages)
      .where('role', 'in', REVIEW_ROLES);
  return from('credits').union(from('reviews').where(IS_COUNTED));
});

export async function loadTallies(db: Database, messages: number[]): Promise<Map<number, Tally>> {
  const rows = await selectGiven(db, messages);
  const tallies = new Map<number, Tally>();
  for (const { message, role } of rows) {
    const [tally, column] = [tallies.get(message) ?? emptyTally(), TALLIED.get(role)];
    if (column) tally[column]++;
    tallies.set(message, tally);
  }
  return tallies;
}

/** Every patch that names one of these addresses, with the role and the name that it gives. */
export function loadCreditsOf(db: Database, addresses: string[]) {
  const from = (table: 'credits' | 'reviews') =>
    db
      .selectFrom(table)
      .innerJoin('messages', 'messages.id', `${table}.message`)
      .select(['message', 'role', 'name'])
      .where('email', 'in', addresses)
      .where('kind', '=', 'patch');
  return from('credits').union(from('reviews').where(IS_COUNTED)).execute();
}

export function loadSentBy(db: Database, addresses: string[]) {
  return db
    .selectFrom('messages')
    .select((eb) => [eb.fn.countAll<number>().as('count'), eb.fn.max<number | null>('id').as('latest')])
    .where('sender', 'in', addresses)
    .executeTakeFirstOrThrow();
}

/** Returns the other addresses that a sender uses under the same name. Many send from one and sign with another. */
export async function loadOtherAddresses(db: Database, sender: string, name: string): Promise<string[]> {
  const rows = await db
    .selectFrom('messages')
    .innerJoin('credits', 'credits.message', 'messages.id')
    .select('email')
    .distinct()
    .where('sender', '=', sender)
    .where('name', '=', name)
    .where('email', '<>', sender)
    .orderBy('email')
    .execute();
  return rows.flatMap(({ email }) => email ?? []);
}
