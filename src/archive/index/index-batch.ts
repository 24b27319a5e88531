import { asError } from 'catch-unknown';
import { findChosenCopies } from '../../store/admin/shown-copies.ts';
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
import { loadBatch, setAside, takePending } from '../../store/ingest/pending.ts';
import { markUnmatched } from '../../store/landing/fingerprints.ts';
import { bit, type Database } from '../../store/schema.ts';
import { logArrivals } from '../events/arrivals.ts';
import { enqueueCrossPosts } from '../events/enqueue.ts';
import { toDelegateEvents } from '../events/event-log.ts';
import { eraseTombstoned } from '../ingest/tombstones.ts';
import { forgetPatches } from '../landing/match-patches.ts';
import { refreshDelegates } from '../tracking/compute-delegates.ts';
import { inTransaction, type Transaction } from '../transaction.ts';
import {
  EXTRACTOR_VERSION,
  type ExtractedMail,
  type ExtractionFailure,
  type Extractor,
  type StoredMail,
} from './extract.ts';
import { reassemble, type AssemblyChanges } from './reassemble.ts';

/** Of the copies that share a Message-ID, the one that the operator chose is shown, or else the first received. */
async function chooseShownCopies(db: Database, extracts: ExtractedMail[]) {
  const stored = await findByMessageIds(
    db,
    extracts.map(({ facts }) => facts.messageId),
  );
  // A mail that is read again may get another Message-ID from a later release.
  const ownRows = await loadRows(
    db,
    'id',
    extracts.map(({ id }) => id),
  );
  const reindexed = new Set(ownRows.map(({ id }) => id));
  const others = stored.filter(({ id }) => !reindexed.has(id));
  const shownIds = new Map(others.map(({ message_id, id }) => [message_id, id]));
  const chosen = await findChosenCopies(
    db,
    extracts.map(({ facts }) => facts.messageId),
  );
  const rank = (id: number | undefined) => (id === undefined ? Infinity : chosen.has(id) ? 0 : id);
  for (const { id, facts } of extracts)
    if (rank(id) < rank(shownIds.get(facts.messageId))) shownIds.set(facts.messageId, id);
  const shown = extracts.filter(({ id, facts }) => shownIds.get(facts.messageId) === id);
  const shownNow = new Set(shown.map(({ facts }) => facts.messageId));
  return {
    shownIds,
    shown,
    displaced: [...ownRows, ...others.filter(({ message_id }) => shownNow.has(message_id))],
  };
}

/** Logs no events itself. `notify` is stored with each patch, to say whether its later matching logs any. */
async function saveExtracts(
  tx: Transaction,
  extracts: ExtractedMail[],
  notify: boolean,
): Promise<AssemblyChanges> {
  const { shownIds, shown, displaced } = await chooseShownCopies(tx.db, extracts);
  await dropMessages(
    tx.db,
    tx.fullText,
    displaced.map(({ id }) => id),
  );
  for (const { id, message_id } of displaced) {
    const successor = shownIds.get(message_id) ?? id;
    if (successor !== id) await moveCopies(tx.db, id, successor);
  }
  await saveCopies(
    tx.db,
    extracts.map(({ id, facts, contentHash }) => ({
      raw: id,
      message: shownIds.get(facts.messageId) ?? id,
      substance: contentHash,
    })),
  );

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

  const patches = new Set(shown.flatMap(({ id, columns }) => (columns.kind === 'patch' ? id : [])));
  await forgetPatches(
    tx,
    displaced.flatMap(({ id }) => (patches.has(id) ? [] : id)),
  );
  await markUnmatched(tx.db, shownIds.values(), bit(notify));
  return reassembled;
}

async function saveResults(tx: Transaction, results: (ExtractedMail | ExtractionFailure)[]): Promise<void> {
  const taken = await takePending(
    tx.db,
    results.map(({ id }) => id),
  );
  const claimed = results.filter(({ id }) => taken.has(id));
  await setAside(
    tx.db,
    claimed.flatMap((result) =>
      'reason' in result
        ? [{ raw: result.id, reason: result.reason, notify: taken.get(result.id)?.notify }]
        : [],
    ),
  );

  const extracts = await eraseTombstoned(
    tx.db,
    claimed.filter((result) => 'facts' in result),
  );
  const live = extracts.filter(({ id }) => taken.get(id)?.notify);
  // Old mail is saved first and separately, so that the changes it causes log no events.
  const old = extracts.filter(({ id }) => !taken.get(id)?.notify);
  if (old.length > 0) await saveExtracts(tx, old, false);
  if (live.length === 0) return;

  const known = await findByMessageIds(
    tx.db,
    live.map(({ facts }) => facts.messageId),
  );
  const knownIds = new Set(known.map(({ message_id }) => message_id));
  const copies = live.filter(({ facts }) => knownIds.has(facts.messageId));
  const newMails = live.filter(({ facts }) => !knownIds.has(facts.messageId));
  if (copies.length > 0)
    await tx.events.add(toDelegateEvents((await saveExtracts(tx, copies, true)).delegates, null));
  if (newMails.length > 0)
    await logArrivals(
      tx,
      newMails.map(({ id }) => id),
      await saveExtracts(tx, newMails, true),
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
