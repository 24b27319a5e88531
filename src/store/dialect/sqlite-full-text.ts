import { sql } from 'kysely';
import { WORTHS } from '../../query/levels.ts';
import { POSTINGS_PER_ID } from '../../query/ranking.ts';
import { TEXT_FIELDS } from '../../query/tree.ts';
import { inChunks } from '../chunks.ts';
import type { Database } from '../schema.ts';
import type { FullText, RankedScope, TextQuery } from './dialect.ts';
import { onRankedList } from './ranked-scope.ts';
import type { Connection } from './sqlite-connection.ts';
import { pauseIfBusy } from './sqlite-pauses.ts';

const COLUMNS = TEXT_FIELDS.join(', ');
const INSERT = `insert into search (rowid, ${COLUMNS}) values (?${', ?'.repeat(TEXT_FIELDS.length)})`;
const INSERT_RANKED = 'insert into ranked (rowid, terms) values (?, ?)';
const OPERATORS = { and: ' AND ', or: ' OR ', except: ' NOT ' };

function toMatch(query: TextQuery): string {
  if (query.type !== 'text') return `(${query.parts.map(toMatch).join(OPERATORS[query.type])})`;
  const phrase = query.words.join(' ').replaceAll('"', '""');
  return `{${query.fields.join(' ')}} : "${phrase}"${query.prefix ? ' *' : ''}`;
}

/** The table `ranked` has a row for each level of a mail. In the order of these keys, a term's best mails come first. */
const KEYS_PER_LEVEL = 2 ** 32;
const keyOf = (id: number, level: number) => (level + 1) * KEYS_PER_LEVEL - 1 - id;
const ID_OF_KEY = sql`(~ranked.rowid & ${sql.lit(KEYS_PER_LEVEL - 1)})`;
const POSTING_OF_KEY = sql`${ID_OF_KEY} * ${sql.lit(POSTINGS_PER_ID)} + ranked.rowid / ${sql.lit(KEYS_PER_LEVEL)}`;

async function postings(
  db: Database,
  terms: string[],
  scope: RankedScope,
  limit: number,
): Promise<number[][]> {
  const among = scope.among
    ? sql`and ${ID_OF_KEY} in (select value from json_each(${JSON.stringify(scope.among)}))`
    : sql``;
  const { rows } = await sql<{ postings: string }>`select (select json_group_array(posting) from (
      select ${POSTING_OF_KEY} as posting from ranked where ranked match '"' || wanted.value || '"'
        and ${ID_OF_KEY} between ${BigInt(scope.first)} and ${BigInt(scope.last)} ${among} ${onRankedList(ID_OF_KEY, scope)}
      order by rowid limit ${sql.lit(limit)})) as postings
    from json_each(${JSON.stringify(terms)}) as wanted`.execute(db);
  return rows.map((row) => JSON.parse(row.postings) as number[]);
}

async function createTable(db: Database, name: string, options: string): Promise<void> {
  const table = sql.raw(name);
  await sql`create virtual table ${table} using fts5(${sql.raw(options)}, content='', contentless_delete=1, tokenize="ascii tokenchars '_'")`.execute(
    db,
  );
  // One batch then becomes one segment, which leaves less to merge.
  await sql`insert into ${table} (${table}, rank) values ('hashsize', 16777216), ('automerge', 8)`.execute(
    db,
  );
}

function deleteRows(db: Database, table: string, keys: number[]) {
  return inChunks(keys, (chunk) => ({
    execute: async () =>
      (await sql`delete from ${sql.raw(table)} where rowid in (${sql.join(chunk)})`.execute(db)).rows,
  }));
}

/** FTS5 tables that store no text: the raw mail has it. */
export const sqliteFullText = (writing: Connection): FullText => ({
  create: (db, fields) => createTable(db, 'search', fields.join(', ')),
  createRanked: (db) => createTable(db, 'ranked', 'terms, detail=none'),
  form: 'fields',
  async add(_db, documents) {
    // FTS5 writes a new segment for each statement of many rows, and whenever an id is lower than the last.
    const [insert, insertRanked] = [writing.prepare(INSERT), writing.prepare(INSERT_RANKED)];
    const sorted = documents.toSorted((a, b) => a.id - b.id);
    for (const { id, text } of sorted) {
      insert.run([id, ...text.slice(0, TEXT_FIELDS.length)]);
      await pauseIfBusy();
    }
    sorted.reverse();
    for (const level of WORTHS.keys()) {
      for (const { id, text } of sorted) {
        const terms = text[TEXT_FIELDS.length + level];
        if (terms) insertRanked.run([keyOf(id, level), terms]);
      }
      await pauseIfBusy();
    }
  },
  async remove(db, ids) {
    await deleteRows(db, 'search', ids);
    await deleteRows(
      db,
      'ranked',
      WORTHS.flatMap((_, level) => ids.toReversed().map((id) => keyOf(id, level))),
    );
  },
  postings,
  matching(query, within) {
    // FTS5 ignores a bound that is not an integer, and a JavaScript number is bound as a real.
    const bounds = within ? sql`and rowid between ${BigInt(within.first)} and ${BigInt(within.last)}` : sql``;
    return sql<number>`(select rowid as id from search where search match ${toMatch(query)} ${bounds})`;
  },
});
