import { lastRestoreTime } from '../../store/admin/restored.ts';
import { loadThankingLists, scheduleThanksOnce } from '../../store/events/thanks.ts';
import { loadLists, loadRows } from '../../store/index/messages.ts';
import { DAY_MS } from '../../store/time.ts';
import { loadLandedSeries } from '../read/landed-series.ts';
import { ofType } from '../settle/changes.ts';
import type { Subscriber } from '../settle/subscriber.ts';

/** A commit may wait on another branch for a release cycle. An older one comes from a clone that catches up. */
const MAX_NEW_COMMIT_AGE_MS = 90 * DAY_MS;
/** A correction or a late mail can find a commit that was known before. */
const MAX_KNOWN_COMMIT_AGE_MS = 7 * DAY_MS;

/** Schedules the thanks for each series whose last patch has just landed. A cross-post gets those of one list. */
export const scheduleThanks: Subscriber = async ({ db, now }, { news }) => {
  const young = ofType(news, 'landed').filter(
    ({ isFirst, isNewCommit, committed }) =>
      isFirst && now - committed < (isNewCommit ? MAX_NEW_COMMIT_AGE_MS : MAX_KNOWN_COMMIT_AGE_MS),
  );
  const thanking = young.length > 0 ? await loadThankingLists(db) : [];
  for (const [list, webhook] of thanking) {
    // The original of a restored archive may have thanked for any commit up to the restore.
    const restored = await lastRestoreTime(db);
    const landed = young.flatMap(({ mail, isNewCommit, committed }) =>
      committed > restored && (isNewCommit || committed > webhook.created) ? mail : [],
    );
    const ids = new Set((await loadRows(db, 'id', landed)).flatMap(({ series }) => series ?? []));
    for (const { key, mails, firstPatch } of await loadLandedSeries(db, ids)) {
      if (!(await loadLists(db, [key.row.id])).some((each) => each.list === list)) continue;
      const messageIds = mails.map(({ row }) => row.message_id);
      await scheduleThanksOnce(db, webhook.id, { firstPatch, messageIds }, now);
    }
  }
};
