import { sql } from 'kysely';
import { sqlStep } from '../step.ts';

/** Format 2 gave a series of format 1 the state of its key mail, and on each read that of its least finished patch. */
export const storeSeriesStates = sqlStep(() => [
  sql`update series_status set state = coalesce((
    select state from messages where series = series_status.series and kind = 'patch' and replaced = 0
    order by case when state in ('new', 'under-review', 'changes-requested') then 0
      when state = 'accepted' then 3 when state = 'superseded' then 2 else 1 end, position
    limit 1), state)`,
]);
