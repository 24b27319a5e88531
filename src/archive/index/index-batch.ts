import { reasonOf } from '../../common/reason.ts';
import { insertRows } from '../../store/chunks.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { markUnmatched } from '../../store/landing/fingerprints.ts';
import { loadBatch, setAside, takePending } from '../../store/ingest/pending.ts';
import {
  dropMessages,
  findMessages,
  loadRows,
  moveCopies,
  saveCopies,
  toFactsJson,
} from '../../store/index/messages.ts';
import { bit, type Database } from '../../store/schema.ts';
import {
  EXTRACTOR_VERSION,
  type Extract,
  type Extractor,
  type StoredMail,
  type Unreadable,
} from './extract.ts';
import { announceArrivals } from '../events/arrivals.ts';
import { offerCrossPosts } from '../events/enqueue.ts';
import { forgetPatches } from '../landing/match-patches.ts';
import { reassemble, type Reassembled } from './reassemble.ts';
import { withoutRemoved } from '../ingest/tombstones.ts';

/** Of the copies that share a Message-ID, the first received is shown, whichever is indexed first. */
async function chooseShownCopies(db: Database, extracts: Extract[]) {
  const stored = await findMessages(
    db,
    extracts.map(({ facts }) => facts.messageId),
  );
  // A mail that is read again may get another Message-ID from a later release.
  const own = await loadRows(
    db,
    'id',
    extracts.map(({ id }) => id),
  );
  const readAgain = new Set(own.map(({ id }) => id));
  const others = stored.filter(({ id }) => !readAgain.has(id));
  const shownIds = new Map(others.map(({ message_id, id }) => [message_id, id]));
  for (const { id, facts } of extracts)
    shownIds.set(facts.messageId, Math.min(id, shownIds.get(facts.messageId) ?? id));
  const shown = extracts.filter(({ id, facts }) => shownIds.get(facts.messageId) === id);
  const shownNow = new Set(shown.map(({ facts }) => facts.messageId));
  return {
    shownIds,
    shown,
    displaced: [...own, ...others.filter(({ message_id }) => shownNow.has(message_id))],
  };
}

async function saveExtracts(
  db: Database,
  store: Store,
  extracts: Extract[],
  notify: boolean,
): Promise<Reassembled> {
  const { shownIds, shown, displaced } = await chooseShownCopies(db, extracts);
  await dropMessages(
    db,
    store,
    displaced.map(({ id }) => id),
  );
  for (const { id, message_id } of displaced) {
    const heir = shownIds.get(message_id) ?? id;
    if (heir !== id) await moveCopies(db, id, heir);
  }
  await saveCopies(
    db,
    extracts.map(({ id, facts, substance }) => ({
      raw: id,
      message: shownIds.get(facts.messageId) ?? id,
      substance,
    })),
  );

  await insertRows(
    db,
    'facts',
    shown.map(({ id, facts }) => ({ id, extractor: EXTRACTOR_VERSION, json: toFactsJson(facts) })),
  );
  await insertRows(
    db,
    'credits',
    shown.flatMap(({ credits }) => credits),
  );
  const reassembled = await reassemble(db, shown, displaced);
  await store.fullText.add(db, shown);

  const patches = new Set(shown.flatMap(({ id, columns }) => (columns.kind === 'patch' ? id : [])));
  await forgetPatches(
    db,
    store,
    displaced.flatMap(({ id }) => (patches.has(id) ? [] : id)),
  );
  await markUnmatched(db, shownIds.values(), bit(notify));
  return reassembled;
}

async function commit(db: Database, store: Store, results: (Extract | Unreadable)[]): Promise<void> {
  const taken = await takePending(
    db,
    results.map(({ id }) => id),
  );
  const own = results.filter(({ id }) => taken.has(id));
  await setAside(
    db,
    own.flatMap((result) => ('reason' in result ? [{ raw: result.id, reason: result.reason }] : [])),
  );

  const extracts = await withoutRemoved(
    db,
    own.filter((result) => 'facts' in result),
  );
  const live = extracts.filter(({ id }) => taken.get(id)?.notify);
  // Old mail goes in first and by itself, so that nothing that it brings about counts as news.
  const old = extracts.filter(({ id }) => !taken.get(id)?.notify);
  if (old.length > 0) await saveExtracts(db, store, old, false);
  if (live.length === 0) return;

  const known = await findMessages(
    db,
    live.map(({ facts }) => facts.messageId),
  );
  const knownIds = new Set(known.map(({ message_id }) => message_id));
  const copies = live.filter(({ facts }) => knownIds.has(facts.messageId));
  const news = live.filter(({ facts }) => !knownIds.has(facts.messageId));
  if (copies.length > 0) await saveExtracts(db, store, copies, true);
  if (news.length > 0)
    await announceArrivals(
      db,
      store,
      news.map(({ id }) => id),
      await saveExtracts(db, store, news, true),
    );
  await offerCrossPosts(db, store, knownIds);
}

async function indexMails(store: Store, extractor: Extractor, mails: StoredMail[]): Promise<void> {
  try {
    const results = await extractor(mails, store.fullText.form);
    await store.write((db) => commit(db, store, results));
  } catch (error) {
    const [first] = mails;
    if (store.isOutage(error) || !first) throw error;
    if (mails.length === 1) {
      return store.write((db) =>
        commit(db, store, [{ id: first.id, reason: `indexing failed: ${reasonOf(error)}` }]),
      );
    }
    // Halving finds the one mail at fault in a few steps, and indexes the rest.
    await indexMails(store, extractor, mails.slice(0, mails.length >> 1));
    await indexMails(store, extractor, mails.slice(mails.length >> 1));
  }
}

/** Makes a batch searchable in one commit. Running it twice, even at once, does no harm. */
export async function indexBatch(store: Store, extractor: Extractor, batch: number): Promise<number> {
  const mails = await loadBatch(store.read, batch);
  if (mails.length > 0) await indexMails(store, extractor, mails);
  return mails.length;
}
