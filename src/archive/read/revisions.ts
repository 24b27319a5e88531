import type { Database } from '../../store/schema.ts';

export async function findLatestRevision(_db: Database, series: number): Promise<number> {
  return series;
}
