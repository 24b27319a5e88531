import { hashStartsWith } from '../landing/commits.ts';
import type { Database } from '../schema.ts';

/** The Message-ID of the first mail that landed as this commit, unless the abbreviation fits several commits. */
export async function findLandedAs(db: Database, abbreviation: string): Promise<string | undefined> {
  const rows = await db
    .selectFrom('commits')
    .innerJoin('matches', 'matches.commit_id', 'commits.id')
    .innerJoin('messages', 'messages.id', 'matches.message')
    .select(['hash', 'message_id'])
    .where(hashStartsWith(abbreviation))
    .where('landed', '=', 1)
    .orderBy('messages.date')
    .orderBy('message_id')
    .execute();
  return new Set(rows.map(({ hash }) => hash)).size === 1 ? rows[0]?.message_id : undefined;
}
