import type { Candidate } from '../../git/choose.ts';
import type { Overlap } from '../../git/match.ts';
import type { HeldParts, MailMatch } from '../../git/parts.ts';
import { inChunks, insertRows } from '../chunks.ts';
import type { Database } from '../schema.ts';
import type { MatchColumn } from './matches.ts';

export type Pair = Record<MatchColumn, number>;

export const parseParts = (json: string | null) =>
  json === null ? undefined : (JSON.parse(json) as HeldParts);

export function insertCandidates(db: Database, candidates: (Pair & MailMatch)[]): Promise<void> {
  const rows = candidates.map(({ overlap, parts, ...row }) => ({
    ...row,
    overlap: overlap && JSON.stringify(overlap),
    parts: parts ? JSON.stringify(parts) : null,
  }));
  return insertRows(db, 'candidates', rows);
}

export function deleteCandidates(db: Database, column: MatchColumn, ids: number[]): Promise<Pair[]> {
  return inChunks(ids, (chunk) =>
    db.deleteFrom('candidates').where(column, 'in', chunk).returning(['commit_id', 'message']),
  );
}

/** The mails and commits that these commits or mails are candidates for, or are matched with. */
export function loadPairs(db: Database, column: MatchColumn, ids: Iterable<number>): Promise<Pair[]> {
  return inChunks(new Set(ids), (chunk) =>
    db
      .selectFrom('candidates')
      .select(['commit_id', 'message'])
      .where(column, 'in', chunk)
      .union(db.selectFrom('matches').select(['commit_id', 'message']).where(column, 'in', chunk)),
  );
}

export async function loadCandidates(db: Database, messages: Iterable<number>): Promise<Candidate[]> {
  const rows = await inChunks(new Set(messages), (chunk) =>
    db
      .selectFrom('candidates')
      .innerJoin('commits', 'commits.id', 'candidates.commit_id')
      .innerJoin('messages', 'messages.id', 'candidates.message')
      .selectAll('candidates')
      .select(['hash', 'committed', 'message_id', 'date', 'sender', 'series'])
      .where('candidates.message', 'in', chunk),
  );
  return rows.map((row) => ({
    ...row,
    overlap: row.overlap === null ? null : (JSON.parse(row.overlap) as Overlap),
    parts: parseParts(row.parts),
  }));
}
