// When a list has moved on from a series.
import type { Query } from '../../query/tree.ts';
import type { IdRange, Store } from '../../store/dialect/dialect.ts';
import { findLatestDates } from '../../store/search/hits.ts';
import { DAY_MS } from '../../store/time.ts';

/** On a busy list, a series without a mail for a month has often ended in a way that no fact shows. */
const SHORTEST_MS = 30 * DAY_MS;
/** A quiet list takes longer to get to a series, so this many mails must have passed it too. */
const MAILS_SINCE = 200;
const LONGEST_MS = 183 * DAY_MS;

/** Counting from the list's latest mail, and not from today, leaves an imported archive the queue that it had. */
export async function findStartOfSilence(store: Store, onList: Query, ids: IdRange): Promise<number> {
  const dates = await findLatestDates(store, onList, ids, MAILS_SINCE);
  const latest = dates[0] ?? 0;
  return Math.max(latest - LONGEST_MS, Math.min(latest - SHORTEST_MS, dates[MAILS_SINCE - 1] ?? -Infinity));
}
