// Filters, sorts and pages the collections that can be large: patches, covers, series and people.
import { sql, type Expression, type RawBuilder, type SqlBool } from 'kysely';
import type { State } from '../../query/tree.ts';
import type { Database } from '../../store/schema.ts';

/** A condition that is left out matches everything, and an empty list nothing. */
export interface Filter {
  lists?: string[];
  senders?: string[];
  /** The row id of each series or pull request, and the list that it is meant on. */
  series?: { id: number; list: string }[];
  messageIds?: string[];
  hashes?: string[];
  states?: State[];
  delegates?: string[];
  archived?: boolean;
  since?: number;
  before?: number;
  /** Each must occur in the name, in any case. */
  words?: string[];
}

export type Collection = 'patch' | 'cover' | 'series' | 'person';

/** Patchwork numbers its states from 1 in this order, and sorts by the number. */
export const NUMBERED_STATES: State[] = [
  'new',
  'under-review',
  'accepted',
  'rejected',
  'rfc',
  'not-applicable',
  'changes-requested',
  'awaiting-upstream',
  'superseded',
  'deferred',
];

// In these fragments `ids` is the row of the id, and `mail` the mail. For a series, that is its key mail.
const name = sql`coalesce((select name from patchwork_mails where message = mail.id), '')`;
const archived = sql`coalesce((select archived from patchwork_fields where message_id = ids.key and list = ids.list), 0)`;
const delegate = sql`(select delegate from delegates where message_id = ids.key)`;
const idOf = (kind: string, key: RawBuilder<unknown>) =>
  sql`coalesce((select max(id * is_current) from patchwork_ids where key = ${key} and kind = ${kind}), 0)`;
const personName = sql`coalesce((select sender_name from patchwork_mails
  where message = (select max(id) from messages where sender = ids.key)), ids.key)`;
/** A cover's tags are no part of its series' name. */
const seriesName = sql`coalesce((select coalesce(title, name) from patchwork_mails where message = mail.id), '')`;
const stateNumber = sql`case mail.state ${sql.join(
  NUMBERED_STATES.map((state, at) => sql`when ${sql.lit(state)} then ${sql.lit(at)}`),
  sql` `,
)} end`;

const id = sql`ids.id`;
const MAIL_ORDERS = { id, name, date: sql`mail.date`, submitter: idOf('person', sql`mail.sender`) };
/** An id outlasts the withdrawal of its mail from its list. */
const isListed = (mail: string) =>
  sql`exists (select 1 from message_lists where message = ${sql.ref(`${mail}.id`)} and list = ids.list)`;
const MAILS = sql`cross join messages as mail
  where mail.message_id = ids.key and mail.state is not null and mail.is_ignored = 0 and ${isListed('mail')}`;

interface Definition {
  /** What follows the table of ids, up to the first conditions. A cross join makes SQLite start with the ids. */
  source: RawBuilder<unknown>;
  searched: RawBuilder<unknown>;
  orders: Record<string, RawBuilder<unknown>>;
}

const COLLECTIONS: Record<Collection, Definition> = {
  patch: {
    source: sql`${MAILS} and mail.kind <> 'cover'`,
    searched: name,
    orders: {
      ...MAIL_ORDERS,
      project: idOf('project', sql`ids.list`),
      state: stateNumber,
      archived,
      delegate: idOf('user', delegate),
    },
  },
  cover: { source: sql`${MAILS} and mail.kind = 'cover'`, searched: name, orders: MAIL_ORDERS },
  series: {
    source: sql`cross join messages as member cross join messages as mail
      where member.message_id = ids.key and member.state is not null and mail.id = coalesce(member.series, member.id)
      and ${isListed('member')}`,
    searched: seriesName,
    orders: {
      ...MAIL_ORDERS,
      name: seriesName,
      received_total: sql`coalesce((select present from series where id = mail.id), 1)`,
    },
  },
  person: {
    source: sql`where exists (select 1 from messages where sender = ids.key)`,
    searched: sql`${personName} || ' ' || ids.key`,
    orders: { id, name: personName, email: sql`ids.key` },
  },
};

export const orderFieldsOf = (collection: Collection) => Object.keys(COLLECTIONS[collection].orders);

const isIn = (column: RawBuilder<unknown>, values: unknown[]) =>
  values.length > 0 ? sql<SqlBool>`${column} in (${sql.join(values)})` : sql<SqlBool>`1 = 0`;

/** Asking for the keys lets the database find a few mails by an index, and not try every id. */
const keyOfMail = (condition: RawBuilder<unknown>) =>
  sql`ids.key in (select message_id from messages where ${condition})`;

/** Collecting the keys of more mails than this can take longer than trying every id. */
const FEW_MAILS = 5000;

/** Turns a condition on an indexed column of `mail` into one on the keys, if few mails meet it. */
async function byKeysIfFew(db: Database, collection: Collection, condition: RawBuilder<unknown>) {
  const mails = sql`select id from messages as mail where ${condition}`;
  if ((await sql`${mails} limit 1 offset ${FEW_MAILS}`.execute(db)).rows.length > 0) return condition;
  // The id of a series may be tied to any of its mails.
  const ofSeries = collection === 'series' ? sql`or series in (${mails})` : sql``;
  return sql`${condition} and ${keyOfMail(sql`id in (${mails}) ${ofSeries}`)}`;
}

async function conditionsOf(
  db: Database,
  collection: Collection,
  filter: Filter,
): Promise<Expression<unknown>[]> {
  const { lists, senders, series, messageIds, hashes, states, delegates, since, before, words = [] } = filter;
  const seriesIds = series?.map((each) => each.id);
  const pattern = (word: string) => `%${word.replace(/[!%_]/g, '!$&')}%`;
  return [
    lists && isIn(sql`ids.list`, lists),
    senders && (await byKeysIfFew(db, collection, isIn(sql`mail.sender`, senders))),
    seriesIds && keyOfMail(sql`${isIn(sql`series`, seriesIds)} or ${isIn(sql`id`, seriesIds)}`),
    series &&
      isIn(
        sql`coalesce(mail.series, mail.id) || ' ' || ids.list`,
        series.map((each) => `${each.id} ${each.list}`),
      ),
    messageIds && isIn(sql`ids.key`, messageIds),
    hashes && keyOfMail(sql`id in (select message from patchwork_mails where ${isIn(sql`hash`, hashes)})`),
    states && isIn(sql`mail.state`, states),
    delegates && isIn(delegate, delegates),
    filter.archived !== undefined && sql`${archived} = ${Number(filter.archived)}`,
    since !== undefined && (await byKeysIfFew(db, collection, sql`mail.date >= ${since}`)),
    before !== undefined && sql`mail.date < ${before}`,
    ...words.map(
      (word) => sql`lower(${COLLECTIONS[collection].searched}) like lower(${pattern(word)}) escape '!'`,
    ),
  ].filter((condition) => !!condition);
}

/** The values that an item is sorted by. The last of them tells it from every other item. */
export type Position = (string | number)[];

const TEXT_ORDERS = ['name', 'email'];

export interface Listing {
  filter: Filter;
  order: { field: string; isDescending: boolean }[];
  limit: number;
  offset: number;
  /** If this fits the order, the page starts after it, and not at the offset. */
  after?: Position;
}

export async function listIds(
  db: Database,
  collection: Collection,
  { filter, order, limit, offset, after }: Listing,
) {
  const { source, orders } = COLLECTIONS[collection];
  const conditions = [
    sql`ids.kind = ${collection}`,
    sql`ids.is_current = 1`,
    ...(await conditionsOf(db, collection, filter)),
  ];
  const matching = sql`from patchwork_ids as ids ${source} and ${sql.join(conditions, sql` and `)}`;
  const terms = [...order, { field: 'id', isDescending: false }].map(({ field, isDescending }, at) => ({
    value: orders[field] ?? id,
    column: `sorted_${at}`,
    isText: TEXT_ORDERS.includes(field),
    isDescending,
  }));
  const fits =
    after?.length === terms.length &&
    terms.every(({ isText }, at) => isText === (typeof after[at] === 'string'));
  const isAfter = fits
    ? terms.reduceRight(
        (onTie, { value, isText, isDescending }, at) => {
          const bound = isText ? sql`${after[at]}` : sql`cast(${after[at]} as bigint)`;
          return sql`(${value} ${sql.raw(isDescending ? '<' : '>')} ${bound} or (${value} = ${bound} and ${onTie}))`;
        },
        sql`1 = 0`,
      )
    : sql`1 = 1`;
  const { rows: found } = await sql<
    { id: number; key: string; list: string } & Record<string, string | number>
  >`
    select ids.id, ids.key, ids.list, ${sql.join(terms.map(({ value, column }) => sql`${value} as ${sql.id(column)}`))}
    ${matching} and ${isAfter}
    order by ${sql.join(terms.map(({ column, isDescending }) => sql`${sql.id(column)} ${sql.raw(isDescending ? 'desc' : 'asc')}`))}
    limit ${limit + 1} offset ${fits ? 0 : offset}`.execute(db);
  const rows = found.slice(0, limit);
  const next = found.length > limit ? terms.map(({ column }) => rows.at(-1)?.[column] ?? 0) : null;
  if (!fits && !next && (rows.length > 0 || offset === 0)) return { rows, next, total: offset + rows.length };
  const counted = await sql<{ total: number }>`select count(*) as total ${matching}`.execute(db);
  return { rows, next, total: counted.rows[0]?.total ?? 0 };
}

/** Loads all projects or all users, which are few. */
export function loadAllOf(db: Database, kind: 'project' | 'user') {
  return db
    .selectFrom('patchwork_ids')
    .select(['id', 'key'])
    .where('kind', '=', kind)
    .where('is_current', '=', 1)
    .orderBy('id')
    .execute();
}
