// When each series was sent, answered and closed. Each statement visits a series' mails once.
import { sql } from 'kysely';
import type { Party } from '../../assemble/turn.ts';
import type { Query, State } from '../../query/tree.ts';
import type { Store } from '../dialect/dialect.ts';
import { IS_ANSWER } from '../reviewers/history.ts';
import { textMatcher, toCondition } from './conditions.ts';

export interface SeriesTimes {
  series: number;
  sender: string;
  sent: number;
  state: State;
  waiting_on: Party | null;
  /** The latest of its patches' commits and reports, if they have any. */
  landed: number | null;
  /** When the last of its patches was closed, or null if none was ever open. */
  closed: number | null;
}

/** The series whose key mails match, as the table `chosen`. */
function withChosen({ fullText }: Store, query: Query) {
  return sql`with chosen as materialized (select messages.id, sender, date from series_status as status
    cross join messages where messages.id = status.series and ${toCondition(query, textMatcher(fullText))})`;
}

/** When the fact behind the state of `patch` happened. */
const STATE_TIME = sql`case
  when patch.state_reason in ('landed', 'another-landed', 'overtaken')
    then (select min(committed) from commits where hash = patch.state_source)
  when patch.state_reason in ('reported', 'replaced', 'revised')
    then (select date from messages where message_id = patch.state_source)
  when patch.state_reason = 'decision'
    then (select max(created) from decisions where message_id = patch.message_id and undone_by is null) end`;

/** Leaves out the series of which only a cover arrived. */
export async function loadSeriesTimes(store: Store, query: Query): Promise<SeriesTimes[]> {
  const { rows } = await sql<SeriesTimes>`${withChosen(store, query)},
    patches as materialized (
      select chosen.id as series, chosen.sender, chosen.date as sent, patch.state_reason, ${STATE_TIME} as changed
      from chosen cross join messages as patch
      where patch.series = chosen.id and patch.kind = 'patch' and patch.replaced = 0)
    select times.*, state, waiting_on from (
      select series, sender, sent, max(changed) as closed,
        max(changed) filter (where state_reason in ('landed', 'reported')) as landed
      from patches group by series, sender, sent) as times
    join series_status using (series)`.execute(store.read);
  return rows;
}

export interface SeriesAnswers {
  series: number;
  sender: string;
  first: number;
  last: number;
  /** The id of one of the replies. */
  reply: number;
}

/** A row for each series and each address, other than its sender's, that answered it before a time. */
export async function loadSeriesAnswers(
  store: Store,
  query: Query,
  before: number,
): Promise<SeriesAnswers[]> {
  const { rows } = await sql<SeriesAnswers>`${withChosen(store, query)}
    select chosen.id as series, reply.sender, min(reply.date) as first, max(reply.date) as last, max(reply.id) as reply
    from chosen cross join messages as patch cross join messages as reply
    where patch.series = chosen.id and reply.about = patch.id and ${IS_ANSWER}
      and reply.sender <> chosen.sender and reply.date + 0 between 1 and ${before}
    group by chosen.id, reply.sender`.execute(store.read);
  return rows;
}

/** The links to the earlier series that each of these revises. */
export async function loadRevisionDates(store: Store, query: Query) {
  const { rows } = await sql<{ later: number; earlier: number; sent: number }>`
    with recursive links (later, earlier) as (
      select later, earlier from revisions cross join messages
      where messages.id = later and ${toCondition(query, textMatcher(store.fullText))}
      union select revisions.later, revisions.earlier from links join revisions on revisions.later = links.earlier)
    select later, earlier, date as sent from links join messages on messages.id = earlier
    order by date, version`.execute(store.read);
  return rows;
}
