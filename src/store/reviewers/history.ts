// What people have lately answered and committed.
import { sql } from 'kysely';
import type { Intent } from '../../assemble/reply-intent.ts';
import { inChunks } from '../chunks.ts';
import type { Database } from '../schema.ts';

const ASIDES: Intent[] = ['automatic', 'unrelated', 'ping', 'acknowledgement'];

/** Whether a row of `messages`, under the name `reply`, says something of a patch. Its author may have sent it. */
export const IS_ANSWER = sql<boolean>`(reply.kind = 'reply' and reply.intent not in (${sql.join(ASIDES.map((intent) => sql.lit(intent)))}))`;

const isOn = (id: string, lists: string[]) =>
  sql<boolean>`exists (select 1 from message_lists where message = ${sql.ref(id)} and list in (${sql.join(lists)}))`;

/** The answers to any mail of these series. */
export function loadAnswers(db: Database, series: Iterable<number>, before: number) {
  return inChunks(series, (chunk) =>
    db
      .selectFrom('messages as patch')
      .innerJoin('messages as reply', 'reply.about', 'patch.id')
      .select(['patch.id as about', 'patch.series', 'patch.kind', 'patch.sender as author'])
      .select(['reply.sender', 'reply.date'])
      .where('patch.series', 'in', chunk)
      .where(IS_ANSWER)
      .where(sql`reply.date + 0`, '<', before),
  );
}

/** The people whom these patches name in one of these roles. */
export function loadNamed(db: Database, patches: number[], roles: string[]) {
  return inChunks(patches, (chunk) =>
    db
      .selectFrom('credits')
      .select(['message', 'role', 'name', 'email'])
      .where('message', 'in', chunk)
      .where('role', 'in', roles),
  );
}

/** The date of the latest mail on these lists before a time. */
export async function findLastDate(db: Database, lists: string[], before: number): Promise<number> {
  const latest = await db
    .selectFrom('messages')
    .select('date')
    .where('date', '<', before)
    .where(isOn('messages.id', lists))
    .orderBy('date', 'desc')
    .limit(1)
    .executeTakeFirst();
  return latest?.date ?? 0;
}

/** The latest reply that an address sent to these lists or, if there is none, its latest mail. */
export async function findLastPost(db: Database, address: string, lists: string[], before: number) {
  const posts = db
    .selectFrom('messages')
    .select(['id', 'date', 'sender'])
    .where('sender', '=', address)
    .where('date', '<', before)
    .where(isOn('messages.id', lists))
    .limit(1);
  // The index of senders has the mails without a total in order of their dates.
  return (
    (await posts.where('total', 'is', null).orderBy('date', 'desc').executeTakeFirst()) ??
    posts.orderBy(sql`date + 0`, 'desc').executeTakeFirst()
  );
}

/** The latest commits that have one of these lookup keys, with their fingerprints as JSON. */
export function loadCommitsWithKeys(
  db: Database,
  repositories: number[],
  keys: number[],
  { since, before, limit }: { since: number; before: number; limit: number },
) {
  return db
    .selectFrom('commits')
    .select(['id', 'committed', 'fingerprint'])
    .where('id', 'in', db.selectFrom('commit_keys').select('owner').where('key', 'in', keys))
    .where(sql`repository + 0`, 'in', repositories)
    .where('committed', '>=', since)
    .where('committed', '<', before)
    .orderBy('committed', 'desc')
    .orderBy('hash')
    .limit(limit)
    .execute();
}

interface Lately {
  addresses: string[];
  list: string;
  since: number;
  limit: number;
}

/** The latest patches of others that these addresses answered, themselves or through their cover. */
export async function findAnsweredBy(db: Database, { addresses, list, since, limit }: Lately) {
  const rows = await db
    .selectFrom('messages as reply')
    .innerJoin('messages as answered', 'answered.id', 'reply.about')
    .innerJoin('messages as patch', 'patch.series', 'answered.series')
    .select('patch.id')
    .where('reply.sender', 'in', addresses)
    .where(sql`reply.date + 0`, '>=', since)
    .where(IS_ANSWER)
    .where(isOn('reply.id', [list]))
    .where('patch.kind', '=', 'patch')
    .where('patch.sender', 'not in', addresses)
    .where(sql<boolean>`(answered.id = patch.id or answered.kind <> 'patch')`)
    .orderBy('reply.date', 'desc')
    .limit(limit)
    .execute();
  return rows.map(({ id }) => id);
}

/** The fingerprints of the latest commits that may name one of these addresses. */
export function loadCommitsNaming(db: Database, { addresses, list, since, limit }: Lately) {
  return db
    .selectFrom('commits')
    .select('fingerprint')
    .where('repository', 'in', db.selectFrom('repositories').select('id').where('list', '=', list))
    .where('committed', '>=', since)
    .where((eb) =>
      eb.or(
        addresses.map((each) => sql<boolean>`lower(fingerprint) like ${`%"${each.replaceAll('\\', '_')}"%`}`),
      ),
    )
    .orderBy('committed', 'desc')
    .limit(limit)
    .execute();
}

/** The latest patches of open series. */
export async function findOpenPatches(db: Database, limit: number): Promise<number[]> {
  const rows = await db
    .selectFrom('series_status')
    .innerJoin('messages', 'messages.series', 'series_status.series')
    .select('messages.id')
    .where('waiting_on', 'is not', null)
    .where('kind', '=', 'patch')
    .where('replaced', '=', 0)
    .orderBy('last_activity', 'desc')
    .orderBy('message_id')
    .limit(limit)
    .execute();
  return rows.map(({ id }) => id);
}
