import { randomUUID } from 'node:crypto';
import { sql } from 'kysely';
import type { Store } from '../dialect/dialect.ts';
import type { Database } from '../schema.ts';

export async function createFormat1(db: Database, { columnTypes, fullText }: Store): Promise<void> {
  const { serialKey, keyOnlyTable } = columnTypes;
  const int = sql.raw(columnTypes.integer);
  const bytes = sql.raw(columnTypes.bytes);
  const statements = [
    sql`create table meta (key text primary key, value text not null)`,

    sql`create table raw_mails (id ${serialKey}, sha256 ${bytes} not null unique, size ${int} not null,
      received ${int} not null, deflated ${bytes} not null)`,
    sql`create table deliveries (raw ${int} not null, list text not null, origin text not null,
      primary key (raw, list)) ${keyOnlyTable}`,
    sql`create table pending (raw ${int} primary key, batch ${int} not null, notify ${int} not null)`,
    sql`create index pending_by_batch on pending (batch)`,
    sql`create table set_aside (raw ${int} primary key, reason text not null)`,

    sql`create table copies (raw ${int} primary key, message ${int} not null, substance text not null)`,
    sql`create index copies_by_message on copies (message)`,
    sql`create table messages (id ${int} primary key, message_id text not null unique, date ${int} not null,
      received ${int} not null, kind text not null, sender text not null, total ${int}, patch_id text,
      has_diff ${int} not null, has_attachment ${int} not null, damaged ${int} not null, unsigned ${int} not null,
      thread ${int} not null, series ${int}, position ${int}, version double precision, replaced ${int} not null,
      state text)`,
    sql`create index messages_by_date on messages (date, id)`,
    sql`create index messages_by_thread on messages (thread)`,
    sql`create index messages_by_series on messages (series) where series is not null`,
    sql`create index messages_by_sender on messages (sender, total, date)`,
    sql`create index messages_by_patch_id on messages (patch_id) where patch_id is not null`,
    sql`create table facts (id ${int} primary key, extractor ${int} not null, json text not null)`,
    sql`create table message_lists (message ${int} not null, list text not null,
      primary key (message, list)) ${keyOnlyTable}`,
    sql`create index message_lists_by_list on message_lists (list, message)`,
    sql`create table awaited (message_id text not null, referrer ${int} not null,
      primary key (message_id, referrer)) ${keyOnlyTable}`,
    sql`create index awaited_by_referrer on awaited (referrer)`,
    sql`create table credits (message ${int} not null, role text not null, name text, email text, words text not null)`,
    sql`create index credits_by_message on credits (message)`,
    sql`create index credits_by_email on credits (email)`,
    sql`create table reviews (message ${int} not null, rank ${int} not null, role text not null, name text, email text,
      words text not null, value text not null, source ${int} not null, from_sender ${int} not null,
      primary key (message, rank)) ${keyOnlyTable}`,
    sql`create index reviews_by_email on reviews (email)`,
    sql`create table series (id ${int} primary key, total ${int}, version double precision not null,
      present ${int} not null, complete ${int} not null, profile text not null)`,
    sql`create table series_keys (key ${int} not null, series ${int} not null, primary key (key, series)) ${keyOnlyTable}`,
    sql`create index series_keys_by_series on series_keys (series)`,
    sql`create table revisions (later ${int} not null, earlier ${int} not null, evidence text not null, patches text,
      primary key (later, earlier)) ${keyOnlyTable}`,
    sql`create index revisions_by_earlier on revisions (earlier)`,

    sql`create table mailboxes (name text primary key, uid_validity ${int}, uid ${int} not null,
      quiet_until ${int} not null, synced_at ${int}, error text)`,
    sql`create table skipped (mailbox text not null, reason text not null, count ${int} not null,
      primary key (mailbox, reason))`,
    sql`create table decisions (id ${serialKey}, message_id text not null, state text, actor text not null, note text,
      created ${int} not null)`,
    sql`create index decisions_by_message on decisions (message_id, id)`,
    sql`create table checks (id ${serialKey}, message_id text not null, context text not null, state text not null,
      url text, description text, actor text not null, created ${int} not null, is_latest ${int} not null)`,
    sql`create index checks_by_message on checks (message_id)`,
    sql`create index checks_by_state on checks (state, message_id) where is_latest = 1`,
    sql`create table tokens (id ${serialKey}, name text not null, sha256 text not null unique, scopes text not null,
      created ${int} not null, revoked ${int})`,
    sql`create table events (id ${serialKey}, type text not null, message_id text not null, once text unique,
      created ${int} not null, json text not null)`,
    sql`create index events_by_message on events (message_id)`,
    sql`create index events_by_time on events (created)`,
    sql`create table webhooks (id ${serialKey}, url text not null, events text, query text,
      allow_private ${int} not null, status text not null, secret text not null, old_secret text,
      old_secret_until ${int} not null, held_until ${int} not null, created ${int} not null)`,
    sql`create table outbox (webhook ${int} not null, event ${int} not null, status text not null,
      tries ${int} not null, due ${int} not null, primary key (webhook, event)) ${keyOnlyTable}`,
    sql`create index outbox_by_due on outbox (webhook, status, due, event)`,
    sql`create table attempts (id ${serialKey}, webhook ${int} not null, event ${int}, started ${int} not null,
      milliseconds ${int} not null, status ${int}, error text)`,
    sql`create index attempts_by_webhook on attempts (webhook, id)`,
  ];
  for (const statement of statements) await statement.execute(db);
  await fullText.create(db);
  await db.insertInto('meta').values({ key: 'archive-id', value: randomUUID() }).execute();
}
