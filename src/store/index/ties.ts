import { sql } from 'kysely';
import type { Claim } from '../../assemble/ties.ts';
import { inChunks, insertRows } from '../chunks.ts';
import { precompiledIn } from '../precompiled.ts';
import type { Database, Schema } from '../schema.ts';

const claimantsOf = (claims: Claim[]) => new Set(claims.map(({ claimant }) => claimant));

export const loadTies = precompiledIn((db, claimants: string[]) =>
  db.selectFrom('ties').selectAll().where('claimant', 'in', claimants),
);

export async function replaceTies(db: Database, former: Claim[], ties: Schema['ties'][]): Promise<void> {
  for (const { claimant, claimed } of former)
    await db.deleteFrom('ties').where('claimant', '=', claimant).where('claimed', '=', claimed).execute();
  await insertRows(db, 'ties', ties);
}

/** The claims that a maintainer has confirmed or rejected. */
export function loadJudgedClaims(db: Database): Promise<Claim[]> {
  return db
    .selectFrom('ties')
    .select(['claimant', 'claimed'])
    .where('confirmation', 'in', ['maintainer', 'rejected'])
    .execute();
}

/** What maintainers said of these senders and did not undo, oldest first. */
export function loadVerdicts(db: Database, claimants: Iterable<string>) {
  return inChunks(claimants, (chunk) =>
    db
      .selectFrom('confirmations')
      .select(['claimant', 'claimed', 'verdict'])
      .where('claimant', 'in', chunk)
      .where('undone_by', 'is', null)
      .orderBy('id'),
  );
}

const selectClaims = (db: Database) =>
  db
    .selectFrom('reviews')
    .where('claimant', 'is not', null)
    .select(['claimant', 'claimed'])
    .$narrowType<Claim>();

/** Sums up when the reviews of each claim of these senders arrived. The index alone answers this. */
export function loadUses(db: Database, claimants: Iterable<string>, dayLength: number) {
  return inChunks(claimants, (chunk) =>
    selectClaims(db)
      .select((eb) => [
        eb.fn.min<number>('arrived').as('first'),
        eb.fn.max<number>('arrived').as('last'),
        sql<number>`count(distinct arrived / ${sql.lit(dayLength)})`.as('days'),
      ])
      .where('claimant', 'in', chunk)
      .groupBy(['claimant', 'claimed']),
  );
}

/** The patches and covers that the senders of these claims reviewed under any other address. */
export function loadClaimedMails(db: Database, claims: Claim[]) {
  return inChunks(claimantsOf(claims), (chunk) =>
    selectClaims(db)
      .innerJoin('messages', 'messages.id', 'reviews.message')
      .select(['message', 'series'])
      .where('claimant', 'in', chunk),
  );
}

/** The claims that a reply makes, with the patches and covers that it reviews. */
export function loadClaimsIn(db: Database, reply: number) {
  return selectClaims(db).select('message').where('source', '=', reply).orderBy('message').execute();
}

/** The claims on the landed patches that share a commit with these mails, and those on the mails themselves. */
export function loadClaimsNear(db: Database, messages: Iterable<number>): Promise<Claim[]> {
  return inChunks(messages, (chunk) =>
    selectClaims(db)
      .where('message', 'in', chunk)
      .union(
        selectClaims(db).where(
          'message',
          'in',
          db
            .selectFrom('matches as own')
            .innerJoin('matches as other', 'other.commit_id', 'own.commit_id')
            .select('other.message')
            .where('own.message', 'in', chunk)
            .where('other.landed', '=', 1),
        ),
      ),
  );
}

/** The reviews that the senders of these claims gave to patches that landed. */
export function loadLandedClaims(db: Database, claims: Claim[]) {
  return inChunks(claimantsOf(claims), (chunk) =>
    selectClaims(db)
      .innerJoin('matches', 'matches.message', 'reviews.message')
      .select(['role', 'name', 'email', 'source', 'commit_id'])
      .where('claimant', 'in', chunk)
      .where('landed', '=', 1)
      .where('has_unclear_scope', '=', 0),
  );
}

/** Every trailer in or under the mails that match these commits, with the mail that has it. */
export function loadTrailersOfCommits(db: Database, commits: Iterable<number>) {
  return inChunks(commits, (chunk) => {
    const columns = ['commit_id', 'role', 'name', 'email'] as const;
    const matches = db.selectFrom('matches').where('commit_id', 'in', chunk);
    return matches
      .innerJoin('reviews', 'reviews.message', 'matches.message')
      .select([...columns, 'source', 'claimant'])
      .unionAll(
        matches
          .innerJoin('credits', 'credits.message', 'matches.message')
          .select([...columns, 'credits.message as source', sql<null>`null`.as('claimant')]),
      );
  });
}

export function loadReceiptTimes(db: Database, raws: Iterable<number>) {
  return inChunks(raws, (chunk) =>
    db.selectFrom('raw_mails').select(['id', 'received', 'is_live']).where('id', 'in', chunk),
  );
}

/** The open series in which these senders replied. */
export async function findOpenSeriesAnsweredBy(db: Database, senders: Iterable<string>): Promise<number[]> {
  const rows = await inChunks(senders, (chunk) =>
    db
      .selectFrom('messages as reply')
      .innerJoin('messages as patch', 'patch.id', 'reply.about')
      .innerJoin('series_status', 'series_status.series', 'patch.series')
      .select('series_status.series')
      .distinct()
      .where('reply.sender', 'in', chunk)
      .where('waiting_on', 'is not', null),
  );
  return rows.map(({ series }) => series);
}
