import { insertRows } from '../../store/chunks.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { loadRows } from '../../store/index/messages.ts';
import { deletePatchFingerprints, loadUnmatched, takeUnmatched } from '../../store/landing/fingerprints.ts';
import { deleteMatches } from '../../store/landing/matches.ts';
import { readViews, type ViewParser } from '../read/views.ts';
import { inTransaction, withoutEvents, type Transaction } from '../transaction.ts';
import { findMatches, type Fingerprinted } from './candidates.ts';
import { updateLandings } from './update-landings.ts';

const PATCHES_PER_TRANSACTION = 400;

/** Drops the matches of mails that were removed or are no longer patches. Another revision may then take the commit. */
export async function forgetPatches(tx: Transaction, ids: number[]): Promise<void> {
  await takeUnmatched(tx.db, ids);
  await deletePatchFingerprints(tx.db, ids);
  await updateLandings(withoutEvents(tx), { deleted: await deleteMatches(tx.db, 'message', ids) });
}

async function savePatches(tx: Transaction, fingerprinted: Fingerprinted[]): Promise<void> {
  const ids = fingerprinted.map(({ id }) => id);
  await deletePatchFingerprints(tx.db, ids);
  await insertRows(
    tx.db,
    'patch_prints',
    fingerprinted.map(({ id, fingerprint }) => ({ message: id, fingerprint: JSON.stringify(fingerprint) })),
  );
  const deleted = await deleteMatches(tx.db, 'message', ids);
  // A patch that is read again keeps its landing, so that it does not land a second time.
  const before = new Map(deleted.map((match) => [`${match.commit_id} ${match.message}`, match]));
  const added = (await findMatches(tx.db, 'patch', fingerprinted)).map((match) => {
    const { landed, edits } = before.get(`${match.commit_id} ${match.message}`) ?? match;
    return { ...match, landed, edits };
  });
  await updateLandings(tx, { added, deleted });
}

/** Matches one batch of waiting patches with the stored commits, without running git. Returns the batch's size. */
export async function matchSomePatches(store: Store, parser?: ViewParser): Promise<number> {
  const ids = await loadUnmatched(store.read, PATCHES_PER_TRANSACTION);
  if (ids.length === 0) return 0;
  const stored = (await loadRows(store.read, 'id', ids)).map(({ id }) => id);
  const views = await readViews(store.read, stored, { view: 'fingerprint' }, parser);
  const fingerprinted = [...views].flatMap(([id, fingerprint]) => (fingerprint ? { id, fingerprint } : []));
  await inTransaction(store, async (tx) => {
    const taken = new Map((await takeUnmatched(tx.db, ids)).map(({ message, notify }) => [message, notify]));
    for (const notify of [0, 1]) {
      const chosen = fingerprinted.filter(({ id }) => taken.get(id) === notify);
      await savePatches(notify ? tx : withoutEvents(tx), chosen);
    }
  });
  return ids.length;
}

export async function matchWaitingPatches(
  store: Store,
  signal?: AbortSignal,
  parser?: ViewParser,
): Promise<void> {
  while ((await matchSomePatches(store, parser)) > 0) signal?.throwIfAborted();
}
