// Which kinds of things a list has. Every page of a list asks, so each question reads only a small index.
import { sql } from 'kysely';
import { OPEN_STATES } from '../../query/tree.ts';
import type { Database } from '../schema.ts';

/** Nearly any list that has patches has one among its last mails, which spares a look at the series of all lists. */
const RECENT_MAILS = 200;

export type ListContents = Record<'series' | 'openSeries' | 'openPulls' | 'bundles', boolean>;

/** Without a list, it tells of the whole archive. */
export async function loadListContents(db: Database, list: string | undefined): Promise<ListContents> {
  const isOnList = (id: string) =>
    list === undefined
      ? sql`true`
      : sql`exists (select 1 from message_lists where message = ${sql.ref(id)} and list = ${list})`;
  const ofList = list === undefined ? sql`true` : sql`list = ${list}`;
  const { rows } = await sql<{ kind: keyof ListContents }>`
    select 'series' as kind where exists (
        select 1 from (select message from message_lists where ${ofList} order by message desc
          limit ${sql.lit(RECENT_MAILS)}) as recent
        cross join messages where messages.id = recent.message and series is not null)
      or exists (select 1 from series where ${isOnList('series.id')})
    union all select 'openSeries' where exists (
      select 1 from series_status where waiting_on is not null and ${isOnList('series')})
    union all select 'openPulls' where exists (
      select 1 from messages where kind = 'pull' and state in (${sql.join([...OPEN_STATES])}) and ${isOnList('id')})
    union all select 'bundles' where exists (select 1 from bundles where is_public = 1 and ${ofList})
  `.execute(db);
  const has = (wanted: keyof ListContents) => rows.some(({ kind }) => kind === wanted);
  return {
    series: has('series'),
    openSeries: has('openSeries'),
    openPulls: has('openPulls'),
    bundles: has('bundles'),
  };
}
