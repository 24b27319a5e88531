import { inChunks } from '../chunks.ts';
import type { Database, MessageRow } from '../schema.ts';

export type StateColumns = Pick<MessageRow, 'state' | 'state_reason' | 'state_source'>;

export async function saveState(db: Database, ids: number[], columns: StateColumns): Promise<void> {
  await inChunks(ids, (chunk) => db.updateTable('messages').set(columns).where('id', 'in', chunk));
}

/** Notes on a mail's newest decision which computed state it overrides. */
export async function saveOverridden(
  db: Database,
  id: number,
  overrides: MessageRow['state'],
): Promise<void> {
  await db.updateTable('decisions').set({ overrides }).where('id', '=', id).execute();
}

/** Loads the commits that these mails match, oldest first. `landed` is 0 if the commit went to a closer patch. */
export function loadMatchedCommits(db: Database, ids: number[]) {
  return inChunks(ids, (chunk) =>
    db
      .selectFrom('matches')
      .innerJoin('commits', 'commits.id', 'commit_id')
      .select(['message', 'landed', 'hash', 'committed', 'evidence'])
      .where('message', 'in', chunk)
      .orderBy('committed')
      .orderBy('hash'),
  );
}

export async function filterForeign(db: Database, ids: number[]): Promise<Set<number>> {
  const rows = await inChunks(ids, (chunk) =>
    db.selectFrom('foreign_patches').select('message').where('message', 'in', chunk),
  );
  return new Set(rows.map(({ message }) => message));
}
