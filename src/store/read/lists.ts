import { sql, type Selectable, type Updateable } from 'kysely';
import { insertMissingRows } from '../chunks.ts';
import { precompiled } from '../precompiled.ts';
import type { Database, Schema } from '../schema.ts';

/** It steps along the index from name to name, since DISTINCT would read all of it. */
const selectExtent = precompiled((db) =>
  db
    .withRecursive(
      'names(name)',
      () => sql<{ name: string | null }>`(select min(list) from message_lists union all
        select (select min(list) from message_lists where list > name) from names where name is not null)`,
    )
    .selectFrom('names')
    .select(['name', sql<number | null>`(select max(id) from raw_mails)`.as('lastId')]),
);

/** The names of all lists in order, and the id of the mail that was stored last. */
export async function loadExtent(db: Database): Promise<{ lists: string[]; lastId: number }> {
  const rows = await selectExtent(db, []);
  return { lists: rows.flatMap(({ name }) => name ?? []), lastId: rows[0]?.lastId ?? 0 };
}

export async function loadListNames(db: Database): Promise<string[]> {
  return (await loadExtent(db)).lists;
}

const selectOneMail = precompiled((db, [list]: [string]) =>
  db
    .selectFrom('message_lists')
    .select('message')
    .where('list', '=', list)
    .orderBy('message')
    .limit(sql.lit(1)),
);

export async function hasMailOn(db: Database, list: string): Promise<boolean> {
  return (await selectOneMail(db, [list])).length > 0;
}

export function countByList(db: Database) {
  return db
    .selectFrom('message_lists')
    .innerJoin('messages', 'messages.id', 'message_lists.message')
    .select((eb) => [
      'list as name',
      eb.fn.countAll<number>().as('messages'),
      eb.fn.countAll<number>().filterWhere('kind', '=', 'patch').as('patches'),
      eb.fn.min<number | null>('date').filterWhere('date', '>', 0).as('first'),
      eb.fn.max<number | null>('date').filterWhere('date', '>', 0).as('last'),
    ])
    .groupBy('list')
    .orderBy('list')
    .execute();
}

/** The ids of the mails that were stored next after `after`, on one list or on any. */
export async function loadIdsAfter(
  db: Database,
  list: string | undefined,
  after: number,
  limit: number,
): Promise<number[]> {
  const rows = await (list === undefined
    ? db.selectFrom('messages').select('id').where('id', '>', after).orderBy('id').limit(limit).execute()
    : db
        .selectFrom('message_lists')
        .select('message as id')
        .where('list', '=', list)
        .where('message', '>', after)
        .orderBy('message')
        .limit(limit)
        .execute());
  return rows.map(({ id }) => id);
}

export type ListRow = Selectable<Schema['lists']>;

const selectList = precompiled((db, [name]: [string]) =>
  db.selectFrom('lists').selectAll().where('name', '=', name),
);

/** Only a list of which the operator has said something has a row. */
export async function loadList(db: Database, name: string): Promise<ListRow | undefined> {
  return (await selectList(db, [name]))[0];
}

export function loadListRows(db: Database): Promise<ListRow[]> {
  return db.selectFrom('lists').selectAll().orderBy('name').execute();
}

export async function saveList(db: Database, name: string, change: Updateable<Schema['lists']>) {
  await insertMissingRows(db, 'lists', [{ name }]);
  await db
    .updateTable('lists')
    .set({ ...change, changes: sql`changes + 1` })
    .where('name', '=', name)
    .execute();
}
