import { inChunks } from '../chunks.ts';
import { precompiledBy, precompiledIn } from '../precompiled.ts';
import type { Bit, Database } from '../schema.ts';

/** Marks corrections as holding, or as history. */
export async function markCorrections(db: Database, ids: number[], is_latest: Bit): Promise<void> {
  await inChunks(ids, (chunk) => db.updateTable('corrections').set({ is_latest }).where('id', 'in', chunk));
}

/** Loads the corrections that hold, of which any of these mails is the subject or the target. */
export function loadCorrections(db: Database, messageIds: string[]) {
  return inChunks(messageIds, (chunk) =>
    db
      .selectFrom('corrections')
      .select(['id', 'message_id', 'kind', 'target'])
      .where('is_latest', '=', 1)
      .where((eb) => eb.or([eb('message_id', 'in', chunk), eb('target', 'in', chunk)]))
      .orderBy('id'),
  );
}

/** Finds the mails that landed as this commit. */
export function findLandedAs(db: Database, hash: string) {
  return db
    .selectFrom('commits')
    .innerJoin('matches', 'matches.commit_id', 'commits.id')
    .innerJoin('messages', 'messages.id', 'matches.message')
    .selectAll('messages')
    .where('hash', '=', hash)
    .where('landed', '=', 1)
    .execute();
}

/** Loads the corrections, holding or not, whose mail or whose target is in one of these series. */
export const loadSeriesCorrections = precompiledBy((db, end: 'message_id' | 'target', series: number[]) =>
  db
    .selectFrom('messages')
    .innerJoin('corrections', `corrections.${end}`, 'messages.message_id')
    .selectAll('corrections')
    .select('series')
    .where('series', 'in', series),
);

/** Loads the corrections, holding or not, that name a commit which one of these mails, the `rival`, has or may have. */
export const loadCommitCorrections = precompiledIn((db, messages: number[]) => {
  const through = (pairs: 'candidates' | 'matches') =>
    db
      .selectFrom(
        db.selectFrom(pairs).select(['commit_id', 'message']).where('message', 'in', messages).as('pairs'),
      )
      .innerJoin('commits', 'commits.id', 'pairs.commit_id')
      .innerJoin('corrections', 'corrections.target', 'commits.hash')
      .innerJoin('messages', 'messages.id', 'pairs.message')
      .selectAll('corrections')
      .select('messages.message_id as rival');
  return through('candidates').union(through('matches'));
});
