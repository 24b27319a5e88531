import { asError } from 'catch-unknown';
import { insertRows } from '../../store/chunks.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import {
  dropMessages,
  findByMessageIds,
  loadRows,
  moveCopies,
  saveCopies,
  toFactsJson,
} from '../../store/index/messages.ts';
import { loadEventsAbout } from '../../store/events/events.ts';
import { resumeSkipped } from '../../store/events/outbox.ts';
import { loadBatch, setAside, takePending } from '../../store/ingest/pending.ts';
import { markUnmatched } from '../../store/landing/fingerprints.ts';
import { bit } from '../../store/schema.ts';
import { logArrivals, toCompletedEvents } from '../events/arrivals.ts';
import { enqueueCrossPosts } from '../events/enqueue.ts';
import { toDelegateEvents } from '../events/event-log.ts';
import { logPatchworkArrivals } from '../../patchwork/events/arrivals.ts';
import { eraseTombstoned } from './tombstones.ts';
import { forgetPatches } from '../landing/match-patches.ts';
import { inProjects } from '../../patchwork/model/project-mail.ts';
import { numberMails } from '../../patchwork/model/ids.ts';
import { savePrerequisites } from '../references/save.ts';
import { refreshDelegates } from '../settle/delegates.ts';
import { learnListIdentities } from '../../patchwork/model/projects.ts';
import { inTransaction, type Transaction } from '../transaction.ts';
import { findWithdrawnBefore, retiringChecks } from './returning.ts';
import {
  EXTRACTOR_VERSION,
  type ExtractedMail,
  type ExtractionFailure,
  type Extractor,
  type StoredMail,
} from '../parse/extract.ts';
import { reassemble, type AssemblyChanges } from './reassemble.ts';
import { chooseShownCopies } from './shown-copies.ts';

/** Logs no events itself. `isNews` is stored with each patch, to say whether its later matching logs any. */
export async function saveExtracts(
  tx: Transaction,
  extracts: ExtractedMail[],
  isNews: boolean,
): Promise<AssemblyChanges> {
  const { shownIds, shown, copies, displaced } = await chooseShownCopies(tx.db, extracts);
  await dropMessages(
    tx.db,
    tx.fullText,
    displaced.map(({ id }) => id),
  );
  for (const { id, message_id } of displaced) {
    const successor = shownIds.get(message_id) ?? id;
    if (successor !== id) await moveCopies(tx.db, id, successor);
  }
  await saveCopies(tx.db, copies);

  await insertRows(
    tx.db,
    'facts',
    shown.map(({ id, facts }) => ({ id, extractor: EXTRACTOR_VERSION, json: toFactsJson(facts) })),
  );
  await insertRows(
    tx.db,
    'credits',
    shown.flatMap(({ credits }) => credits),
  );
  await insertRows(
    tx.db,
    'patchwork_mails',
    shown.map(({ id, patchwork }) => ({ message: id, ...patchwork.row })),
  );
  await savePrerequisites(tx.db, shown);
  await learnListIdentities(tx.db, shown);
  const reassembled = await reassemble(tx.db, shown, displaced);
  // A further copy can bring its mail under the rules of another list.
  const isShown = new Set(shown.map(({ id }) => id));
  const copied = await loadRows(
    tx.db,
    'id',
    [...shownIds.values()].filter((id) => !isShown.has(id)),
  );
  if (copied.length > 0) reassembled.delegates.push(...(await refreshDelegates(tx.db, copied)));
  await tx.fullText.add(tx.db, shown);
  // A further copy can bring a mail to another list.
  if (shown.length < extracts.length) await numberMails(tx.db, shownIds.values());

  const patches = new Set(shown.flatMap(({ id, columns }) => (columns.kind === 'patch' ? id : [])));
  await forgetPatches(
    tx,
    displaced.flatMap(({ id }) => (patches.has(id) ? [] : id)),
  );
  await markUnmatched(tx.db, shownIds.values(), bit(isNews));
  return reassembled;
}

/** Indexes those of the parsed mails that are still pending. */
export async function saveResults(
  tx: Transaction,
  results: (ExtractedMail | ExtractionFailure)[],
): Promise<void> {
  const taken = await takePending(
    tx.db,
    results.map(({ id }) => id),
  );
  const claimed = results.filter(({ id }) => taken.has(id));
  await setAside(
    tx.db,
    claimed.flatMap((result) =>
      'reason' in result
        ? [{ raw: result.id, reason: result.reason, isNews: taken.get(result.id)?.isNews }]
        : [],
    ),
  );

  const extracts = await eraseTombstoned(
    tx.db,
    claimed.filter((result) => 'facts' in result),
  );
  const { messageIds, returning } = await findWithdrawnBefore(tx.db, extracts);
  const isLive = (mail: ExtractedMail) => taken.get(mail.id)?.isNews;
  const old = extracts.filter((mail) => !isLive(mail));
  const back = extracts.filter((mail) => isLive(mail) && returning.has(mail));
  const live = extracts.filter((mail) => isLive(mail) && !returning.has(mail));
  await retiringChecks(tx.db, messageIds, async () => {
    // Old mail is saved first and separately, so that the changes it causes log no events.
    if (old.length + back.length > 0) {
      const { completed } = await saveExtracts(tx, [...old, ...back], false);
      if (back.length > 0) await logCompletedByReturn(tx, back, completed);
    }
    if (live.length > 0) await saveLive(tx, live);
  });
  await resumeSkipped(
    tx.db,
    [...returning].map(({ facts }) => facts.messageId),
    tx.now,
  );
}

/** A series that was waiting for a withdrawn mail is news when that returns, if the rest of it was. */
async function logCompletedByReturn(
  tx: Transaction,
  back: ExtractedMail[],
  all: AssemblyChanges['completed'],
) {
  const returned = await findByMessageIds(tx.db, new Set(back.map(({ facts }) => facts.messageId)));
  const members = await loadRows(
    tx.db,
    'series',
    returned.flatMap(({ series }) => series ?? []),
  );
  const events = await loadEventsAbout(
    tx.db,
    members.map(({ message_id }) => message_id),
    0,
  );
  const announced = new Set(
    events.flatMap(({ type, message_id }) => (type === 'patch.received' ? message_id : [])),
  );
  const live = new Set(
    members.flatMap(({ message_id, series }) => (announced.has(message_id) ? series : [])),
  );
  const completed = all.filter(({ series }) => live.has(series));
  await logPatchworkArrivals(
    tx.db,
    [],
    [],
    completed.map(({ series }) => series),
  );
  await tx.events.add(toCompletedEvents(completed));
}

async function saveLive(tx: Transaction, live: ExtractedMail[]): Promise<void> {
  const known = await findByMessageIds(
    tx.db,
    live.map(({ facts }) => facts.messageId),
  );
  const knownIds = new Set(known.map(({ message_id }) => message_id));
  const copies = live.filter(({ facts }) => knownIds.has(facts.messageId));
  const newMails = live.filter(({ facts }) => !knownIds.has(facts.messageId));
  const earlier = await inProjects(tx.db, known);
  const delegates = copies.length > 0 ? (await saveExtracts(tx, copies, true)).delegates : [];
  const changes = newMails.length > 0 ? await saveExtracts(tx, newMails, true) : undefined;
  await logPatchworkArrivals(
    tx.db,
    live.map(({ facts }) => facts.messageId),
    earlier,
    changes?.completed.map(({ series }) => series) ?? [],
  );
  if (delegates.length > 0) await tx.events.add(toDelegateEvents(delegates, null));
  if (changes)
    await logArrivals(
      tx,
      newMails.flatMap(({ id, facts }) => (facts.causesNoEvent ? [] : id)),
      changes,
    );
  await enqueueCrossPosts(tx, knownIds);
}

async function indexMails(store: Store, extractor: Extractor, mails: StoredMail[]): Promise<void> {
  try {
    const results = await extractor(mails, store.fullText.form);
    await inTransaction(store, (tx) => saveResults(tx, results));
  } catch (error) {
    const [first] = mails;
    if (store.isOutage(error) || !first) throw error;
    if (mails.length === 1) {
      return inTransaction(store, (tx) =>
        saveResults(tx, [{ id: first.id, reason: `indexing failed: ${asError(error).message}` }]),
      );
    }
    // Halving finds the one mail at fault in a few steps, and indexes the rest.
    await indexMails(store, extractor, mails.slice(0, mails.length >> 1));
    await indexMails(store, extractor, mails.slice(mails.length >> 1));
  }
}

/** Indexes a pending batch and returns its number of mails. Running it twice, even concurrently, does no harm. */
export async function indexBatch(store: Store, extractor: Extractor, batch: number): Promise<number> {
  const mails = await loadBatch(store.read, batch);
  if (mails.length > 0) await indexMails(store, extractor, mails);
  return mails.length;
}
