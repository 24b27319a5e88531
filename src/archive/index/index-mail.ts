// Indexes parsed mail: as history, which nobody is told of, or as news.
import { group } from 'd3-array';
import { loadEventsAbout } from '../../store/events/events.ts';
import { resumeSkipped } from '../../store/events/outbox.ts';
import { findByMessageIds, loadLists, loadRows } from '../../store/index/messages.ts';
import { countRows, setAside } from '../../store/ingest/pending.ts';
import { markUnmatched } from '../../store/landing/fingerprints.ts';
import { bit } from '../../store/schema.ts';
import type { ExtractedMail, ExtractionFailure } from '../parse/extract.ts';
import { ofType, type Change } from '../settle/changes.ts';
import { MAX_DEFERRED } from '../settle/deferred.ts';
import { markDependents } from '../settle/report-marks.ts';
import { HISTORY, NEWS, settleDeferred, type Transaction } from '../transaction.ts';
import { findWithdrawnBefore, retiringChecks } from './returning.ts';
import { saveExtracts, type SavedExtracts } from './save-extracts.ts';
import { eraseTombstoned } from './tombstones.ts';
import { withhold } from './withhold.ts';
import { deleteDueVerifications } from '../../store/authenticity/verifications.ts';
import { judgeCopies } from '../authenticity/judge.ts';
import { findRejudged, reportRejudged } from './rejudged.ts';

type Arrival = ExtractedMail & { isNews: boolean };
export type ParseResult = (ExtractedMail | ExtractionFailure) & { isNews: boolean };

/** Marks what is left to do for saved mail, with the cause of this transaction. */
export async function markSaved(tx: Transaction, { mails, copied }: SavedExtracts): Promise<void> {
  tx.marks().addMails(copied);
  await markDependents(tx.db, tx.marks(), copied);
  await markUnmatched(tx.db, mails, bit(tx.isNews));
}

/** A series that was waiting for a withdrawn mail is news when that returns, if the rest of it was. */
async function reportCompletedByReturn(tx: Transaction, changes: Change[]): Promise<void> {
  const completed = ofType(changes, 'completed');
  const members = await loadRows(
    tx.db,
    'series',
    completed.map(({ series }) => series),
  );
  const seriesOf = new Map(members.map(({ message_id, series }) => [message_id, series]));
  const events = await loadEventsAbout(tx.db, seriesOf.keys(), 0);
  const announced = new Set(
    events.flatMap(({ type, message_id }) => (type === 'patch.received' ? seriesOf.get(message_id) : [])),
  );
  tx.report(completed.filter(({ series }) => announced.has(series)));
}

async function indexNews(tx: Transaction, copies: Arrival[], rejudged: Set<Arrival>): Promise<number[]> {
  const rows = await findByMessageIds(tx.db, new Set(copies.map(({ facts }) => facts.messageId)));
  const lists = group(
    await loadLists(
      tx.db,
      rows.map(({ id }) => id),
    ),
    ({ message }) => message,
  );
  const known = new Map(
    rows.map((row) => [row.message_id, { row, lists: (lists.get(row.id) ?? []).map(({ list }) => list) }]),
  );
  const further = copies.filter((copy) => known.has(copy.facts.messageId) && !rejudged.has(copy));
  const fresh = copies.filter(({ facts }) => !known.has(facts.messageId));
  // A further copy may have its mail's rows written again, which changes nothing for a reader.
  if (further.length > 0)
    await markSaved(tx, await tx.within(HISTORY, (history) => saveExtracts(history, further)));
  const changing = copies.filter((copy) => rejudged.has(copy));
  if (changing.length > 0) {
    const saved = await saveExtracts(tx, changing);
    await markSaved(tx, saved);
    await reportRejudged(tx, saved);
  }
  tx.report(
    copies.flatMap((copy) =>
      copy.isNews ? { type: 'received', copy, former: known.get(copy.facts.messageId) } : [],
    ),
  );
  if (fresh.length === 0) return [];
  const saved = await saveExtracts(tx, fresh);
  tx.report(saved.changes);
  await markSaved(tx, saved);
  return saved.mails;
}

/**
 * Call this in a transaction of `HISTORY`. While `isMoreToCome`, the series of history are left unsettled, and the
 * caller must see to it that `settleDeferred` runs in the end. Returns ids of copies that are now shown.
 */
export async function indexParsedMail(
  tx: Transaction,
  results: ParseResult[],
  isMoreToCome: boolean,
): Promise<number[]> {
  const { db } = tx;
  const unreadable = results.flatMap((each) =>
    'reason' in each ? { raw: each.id, reason: each.reason, isNews: each.isNews } : [],
  );
  await setAside(db, unreadable);
  await deleteDueVerifications(
    db,
    unreadable.map(({ raw }) => raw),
  );
  const parsed = await eraseTombstoned(
    db,
    results.filter((result) => 'facts' in result),
  );
  const extracts = await withhold(db, await judgeCopies(db, parsed));
  const rejudged = await findRejudged(db, extracts);
  const { messageIds, returning } = await findWithdrawnBefore(db, extracts);
  await resumeSkipped(
    db,
    [...returning].map(({ facts }) => facts.messageId),
    tx.now,
  );
  const history = extracts.filter((mail) => (!mail.isNews && !rejudged.has(mail)) || returning.has(mail));
  const news = extracts.filter((mail) => (mail.isNews || rejudged.has(mail)) && !returning.has(mail));

  let shown: number[] = [];
  await retiringChecks(
    db,
    [...messageIds, ...[...rejudged].map(({ facts }) => facts.messageId)],
    async () => {
      if (history.length > 0) {
        const saved = await saveExtracts(tx, history);
        shown = saved.mails;
        await markSaved(tx, saved);
        // A mail that was there before must not lose its state for a time.
        if (saved.isAddition) await tx.defer();
        if (history.some(({ isNews }) => isNews))
          await tx.within(NEWS, (live) => reportCompletedByReturn(live, saved.changes));
      }
      if (news.length > 0)
        shown = shown.concat(await tx.within(NEWS, (live) => indexNews(live, news, rejudged)));
    },
  );
  if (news.length > 0 || (isMoreToCome && (await countRows(db, 'unsettled')) < MAX_DEFERRED)) return shown;
  await tx.settle();
  await settleDeferred(tx);
  return shown;
}
