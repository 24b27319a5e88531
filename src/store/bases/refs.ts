import { inChunks } from '../chunks.ts';
import type { Database } from '../schema.ts';

/** The base and ref of each series that has a base, with its key and the list of that base's repository. */
export function loadRefs(db: Database, series: number[]) {
  return inChunks(series, (chunk) =>
    db
      .selectFrom('bases')
      .innerJoin('messages', 'messages.id', 'bases.series')
      .innerJoin('repositories', 'repositories.id', 'bases.repository')
      .select(['bases.series', 'messages.message_id as key', 'repositories.list'])
      .select(['repository', 'hash', 'head', 'is_open', 'due', 'has_dependencies'])
      .where('bases.series', 'in', chunk),
  );
}

/** The open series with a base in one of these repositories, except those that could not be committed on it. */
export async function listOpenWithBase(db: Database, repositories: number[]): Promise<number[]> {
  const rows = await db
    .selectFrom('bases')
    .select('series')
    .where('repository', 'in', repositories)
    .where('is_open', '=', 1)
    .where((eb) => eb.or([eb('head', 'is not', null), eb('trailers', 'is', null)]))
    .execute();
  return rows.map(({ series }) => series);
}

export async function findSeriesWithHeads(db: Database, heads: string[]): Promise<number[]> {
  const rows = await inChunks(heads, (chunk) =>
    db.selectFrom('bases').select('series').where('head', 'in', chunk),
  );
  return rows.map(({ series }) => series);
}
