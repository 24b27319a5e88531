// Operations on all tables, such as copying an archive.
import { asError } from 'catch-unknown';
import { sql } from 'kysely';
import { BASE_PAGED_BY } from '../bases/schema.ts';
import { BUNDLE_PAGED_BY } from '../bundles/schema.ts';
import { insertRows } from '../chunks.ts';
import type { Store } from '../dialect/dialect.ts';
import { INGEST_PAGED_BY } from '../ingest/schema.ts';
import { LANDING_PAGED_BY } from '../landing/schema.ts';
import { REFERENCE_PAGED_BY } from '../references/schema.ts';
import type { CoreTables, Database, Schema } from '../schema.ts';

/** An indexed column of each table to page by; `serial` is an `id` that the database counts up. */
type PagedBy<Tables> = { [Table in keyof Tables]: keyof Tables[Table] | 'serial' };

const CORE_PAGED_BY: PagedBy<CoreTables> = {
  meta: 'key',
  raw_mails: 'serial',
  receipts: 'raw',
  tombstones: 'sha256',
  pending: 'raw',
  set_aside: 'raw',
  copies: 'raw',
  messages: 'id',
  facts: 'id',
  message_lists: 'message',
  awaited: 'message_id',
  unassembled: 'message',
  unsettled: 'id',
  aliases: 'repository',
  shown_copies: 'message_id',
  credits: 'message',
  reviews: 'message',
  ties: 'claimant',
  series: 'id',
  series_status: 'series',
  series_keys: 'key',
  revisions: 'later',
  ...INGEST_PAGED_BY,
  ...LANDING_PAGED_BY,
  ...BUNDLE_PAGED_BY,
  ...BASE_PAGED_BY,
  ...REFERENCE_PAGED_BY,
  mailboxes: 'name',
  skipped: 'mailbox',
  follows: 'serial',
  repositories: 'serial',
  actions: 'serial',
  decisions: 'serial',
  delegations: 'serial',
  delegation_rules: 'serial',
  delegates: 'message_id',
  checks: 'serial',
  retests: 'serial',
  confirmations: 'serial',
  tokens: 'serial',
  sessions: 'sha256',
  events: 'serial',
  webhooks: 'serial',
  outbox: 'webhook',
  attempts: 'serial',
};

const ROWS_PER_PAGE = 2000;
const RAW_MAILS_PER_PAGE = 100;

const PAGED_BY = { ...CORE_PAGED_BY } as PagedBy<Schema>;
export const TABLES = Object.keys(PAGED_BY) as (keyof Schema)[];
/** The tables whose column `message` ties their rows to a mail that is shown. */
export const TABLES_OF_MAIL: (keyof Schema)[] = [
  'message_lists',
  'credits',
  'reviews',
  'prerequisites',
  'fixes',
];

export const serialTables = () => TABLES.filter((table) => PAGED_BY[table] === 'serial');

/** Has a plug-in's tables backed up and restored with the rest. */
export function addTables(pagedBy: Partial<PagedBy<Schema>>, ofMail: (keyof Schema)[]): void {
  Object.assign(PAGED_BY, pagedBy);
  TABLES.push(...(Object.keys(pagedBy) as (keyof Schema)[]));
  TABLES_OF_MAIL.push(...ofMail);
}

async function* pagesOf(db: Database, table: keyof Schema): AsyncGenerator<object[], void, void> {
  const name = PAGED_BY[table] === 'serial' ? 'id' : PAGED_BY[table];
  const [column, size] = [sql.ref(name), table === 'raw_mails' ? RAW_MAILS_PER_PAGE : ROWS_PER_PAGE];
  const select = (condition: unknown) =>
    sql<Record<string, unknown>>`select * from ${sql.table(table)} ${condition}`.execute(db).then(
      ({ rows }) => rows,
      (error: unknown) => {
        // Otherwise the enclosing transaction would report the error against the target archive.
        throw new Error(`cannot read ${table} in the archive to copy from: ${asError(error).message}`, {
          cause: error,
        });
      },
    );
  for (let after = sql``; ;) {
    const rows = await select(sql`${after} order by ${column} limit ${size}`);
    const last = rows[size - 1]?.[name];
    if (last === undefined) return yield rows;
    // The page may end amid rows that share its last value.
    yield [...rows.filter((row) => row[name] !== last), ...(await select(sql`where ${column} = ${last}`))];
    after = sql`where ${column} > ${last}`;
  }
}

export async function hasRows(db: Database, table: keyof Schema): Promise<boolean> {
  return (await sql`select 1 from ${sql.table(table)} limit 1`.execute(db)).rows.length > 0;
}

/** Returns the name of a table that has rows, or undefined if the archive is empty. */
export async function findNonEmptyTable(db: Database): Promise<keyof Schema | undefined> {
  for (const table of TABLES) if (table !== 'meta' && (await hasRows(db, table))) return table;
  return undefined;
}

/** Copies every table except the full-text index, which differs between databases. */
export async function copyTables(from: Database, source: Store, to: Database, target: Store): Promise<void> {
  await to.deleteFrom('meta').execute();
  for (const table of TABLES) {
    for await (const rows of pagesOf(from, table)) await insertRows(to, table, rows as never[]);
    // Clients keep the last event id that they saw, so the id of a removed row must not come again.
    if (PAGED_BY[table] === 'serial')
      await target.continueSerial(to, table, await source.lastSerial(from, table));
  }
}
