import { loadThankingLists, scheduleThanksOnce } from '../../store/events/thanks.ts';
import { loadLists, loadRows } from '../../store/index/messages.ts';
import { DAY_MS } from '../../store/time.ts';
import { loadLandedSeries } from '../read/landed-series.ts';
import { ofType } from '../settle/changes.ts';
import type { Subscriber } from '../settle/subscriber.ts';

/** A correction or a late mail can find a commit that was known before. That is news only while the commit is this young. */
const MAX_KNOWN_COMMIT_AGE_MS = 7 * DAY_MS;

/** Schedules the thanks for each series whose last patch has just landed. A cross-post gets those of one list. */
export const scheduleThanks: Subscriber = async ({ db, now }, { news }) => {
  const landed = ofType(news, 'landed').filter(
    ({ isFirst, isNewCommit, committed }) =>
      isFirst && (isNewCommit || now - committed < MAX_KNOWN_COMMIT_AGE_MS),
  );
  const thanking = landed.length > 0 ? [...(await loadThankingLists(db))] : [];
  if (thanking.length === 0) return;
  const rows = await loadRows(
    db,
    'id',
    landed.map(({ mail }) => mail),
  );
  const ids = new Set(rows.flatMap(({ series }) => series ?? []));
  for (const { key, mails, firstPatch } of await loadLandedSeries(db, ids)) {
    const lists = (await loadLists(db, [key.row.id])).map(({ list }) => list);
    const [, webhook] = thanking.find(([list]) => lists.includes(list)) ?? [];
    const messageIds = mails.map(({ row }) => row.message_id);
    if (webhook) await scheduleThanksOnce(db, webhook.id, { firstPatch, messageIds }, now);
  }
};
