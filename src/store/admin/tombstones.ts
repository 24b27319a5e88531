import { inChunks } from '../chunks.ts';
import type { Database } from '../schema.ts';

export async function findTombstones(db: Database, hashes: string[]): Promise<Set<string>> {
  const rows = await inChunks(hashes, (chunk) =>
    db.selectFrom('tombstones').select('sha256').where('sha256', 'in', chunk),
  );
  return new Set(rows.map(({ sha256 }) => sha256));
}
