import { group } from 'd3-array';
import { sql, type RawBuilder } from 'kysely';
import { WORTHS } from '../../query/levels.ts';
import { POSTINGS_PER_ID } from '../../query/ranking.ts';
import { inChunks } from '../chunks.ts';
import type { Database } from '../schema.ts';
import type { FullText, IdRange, RankedScope, SearchDocument, TextQuery } from './dialect.ts';
import type { Merger } from './postgres-merger.ts';
import { onRankedList } from './ranked-scope.ts';
import { toTsQuery } from './tsvector.ts';

const VECTORS_PER_INSERT = 200;
const OPERATORS = { and: sql` intersect `, or: sql` union `, except: sql` except ` };

/** Terms are combined per mail and not per vector, since a mail can have several vectors. */
function matching(query: TextQuery, within?: IdRange): RawBuilder<number> {
  if (query.type !== 'text') {
    const parts = query.parts.map((part) => matching(part, within));
    return sql`(${sql.join(parts, OPERATORS[query.type])})`;
  }
  const bounds = within ? sql`and message between ${within.first} and ${within.last}` : sql``;
  return sql`(select distinct message as id from search where words @@ ${toTsQuery(query)}::tsquery ${bounds})`;
}

/** A level is read only if those before it fall short of the limit. Adding 0 keeps the planner to the index of words. */
async function postings(
  db: Database,
  terms: string[],
  scope: RankedScope,
  limit: number,
): Promise<number[][]> {
  const among = scope.among ? sql`and message + 0 = any(${scope.among}::bigint[])` : sql``;
  const { rows } = await sql<{
    postings: number[];
  }>`select postings from unnest(${terms}::text[]) with ordinality as wanted(term, at),
    lateral (select coalesce(json_agg(id * ${sql.lit(POSTINGS_PER_ID)} + level), '[]') as postings from (
      select id, level from generate_series(0, ${sql.lit(WORTHS.length - 1)}) as level, lateral (
        select message + 0 as id from search where words @@ quote_literal(level || term)::tsquery
          and message + 0 between ${scope.first} and ${scope.last} ${among} ${onRankedList(sql`search.message`, scope)}
        order by 1 desc limit ${limit}) as of_level
      limit ${limit}) as best) as of_term
    order by at`.execute(db);
  return rows.map((row) => row.postings);
}

/** Returns where each new row lies, which holds until the transaction ends. */
async function insertDocuments(db: Database, documents: SearchDocument[]) {
  const rows = documents.flatMap(({ id, text }) => text.map((words) => sql`(${id}, ${words})`));
  const insert = (chunk: typeof rows) =>
    sql<{
      message: number;
      ctid: string;
    }>`insert into search values ${sql.join(chunk)} returning message, ctid`.execute(db);
  return inChunks(rows, (chunk) => ({ execute: async () => (await insert(chunk)).rows }), VECTORS_PER_INSERT);
}

export const postgresFullText = (merger: Merger): FullText => ({
  async create(db) {
    const { rows } = await sql<{ server_encoding: string }>`show server_encoding`.execute(db);
    if (rows[0]?.server_encoding !== 'UTF8')
      throw new Error(`the database's encoding is ${rows[0]?.server_encoding}; create it with UTF8`);
    for (const statement of [
      sql`create table search (message bigint not null, words tsvector not null)`,
      // These two columns compress too little to be worth the time.
      sql`alter table search alter words set storage external`,
      sql`alter table raw_mails alter deflated set storage external`,
      sql`create index search_by_message on search (message)`,
      sql`create index search_by_word on search using gin (words)`,
    ])
      await statement.execute(db);
  },
  createRanked: () => Promise.resolve(),
  form: 'vectors',
  async add(db, documents) {
    if ((await insertDocuments(db, documents)).length > 0) merger.request();
  },
  async remove(db, ids) {
    if (ids.length > 0) await sql`delete from search where message = any(${ids})`.execute(db);
  },
  matching,
  postings,
});

/**
 * Indexing words is the larger part of a writer's time, and needs no lock, since nobody sees the rows before the commit.
 * This gives a full-text index for the rest of the transaction, for which these documents are there only once it adds them.
 */
export async function addEarly(db: Database, merger: Merger, documents: SearchDocument[]) {
  const unclaimed = group(await insertDocuments(db, documents), ({ message }) => message);
  const places = () => [...unclaimed.values()].flat().map(({ ctid }) => ctid);
  const plain = postgresFullText(merger);
  const fullText: FullText = {
    ...plain,
    add: (_, added) =>
      plain.add(
        db,
        added.filter(({ id }) => !unclaimed.delete(id)),
      ),
    async remove(_, ids) {
      if (ids.length > 0)
        await sql`delete from search where message = any(${ids}) and ctid <> all(${places()}::tid[])`.execute(
          db,
        );
    },
  };
  async function dropUnwanted(): Promise<void> {
    if (unclaimed.size > 0) await sql`delete from search where ctid = any(${places()}::tid[])`.execute(db);
  }
  return { fullText, dropUnwanted };
}
