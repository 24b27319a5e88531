import { setImmediate as nextTurn } from 'node:timers/promises';
import { fingerprintPatch } from '../../git/fingerprint.ts';
import { insertRows } from '../../store/chunks.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { deletePatchPrints, loadUnmatched, takeUnmatched } from '../../store/landing/fingerprints.ts';
import { deleteMatches } from '../../store/landing/matches.ts';
import { loadRows } from '../../store/index/messages.ts';
import type { Database } from '../../store/schema.ts';
import { readAnalysis } from '../read/mail.ts';
import { findMatches, type Printed } from './candidates.ts';
import { settleMatches } from './update-landings.ts';

const PATCHES_PER_COMMIT = 400;

/** For mail that has left the archive, or is a patch no more. Another revision may then take its commit. */
export async function forgetPatches(db: Database, store: Store, ids: number[]): Promise<void> {
  await takeUnmatched(db, ids);
  await deletePatchPrints(db, ids);
  await settleMatches(db, store, { deleted: await deleteMatches(db, 'message', ids) }, false);
}

async function savePatches(db: Database, store: Store, printed: Printed[], notify: boolean): Promise<void> {
  const ids = printed.map(({ id }) => id);
  await deletePatchPrints(db, ids);
  await insertRows(
    db,
    'patch_prints',
    printed.map(({ id, print }) => ({ message: id, fingerprint: JSON.stringify(print) })),
  );
  const deleted = await deleteMatches(db, 'message', ids);
  // A patch that is read again keeps what it had, so that it does not land a second time.
  const before = new Map(deleted.map((match) => [`${match.commit_id} ${match.message}`, match]));
  const added = (await findMatches(db, 'patch', printed)).map((match) => {
    const { landed, edits } = before.get(`${match.commit_id} ${match.message}`) ?? match;
    return { ...match, landed, edits };
  });
  await settleMatches(db, store, { added, deleted }, notify);
}

/** Matches some waiting patches with the stored commits, which needs no git. Returns how many. */
export async function matchSomePatches(store: Store): Promise<number> {
  const ids = await loadUnmatched(store.read, PATCHES_PER_COMMIT);
  if (ids.length === 0) return 0;
  const printed: Printed[] = [];
  for (const { id } of await loadRows(store.read, 'id', ids)) {
    const { patch, mail } = await readAnalysis(store.read, id);
    if (patch) printed.push({ id, print: fingerprintPatch(patch, mail.messageId, mail.date) });
    await nextTurn();
  }
  await store.write(async (db) => {
    const taken = new Map((await takeUnmatched(db, ids)).map(({ message, notify }) => [message, notify]));
    for (const notify of [0, 1]) {
      const chosen = printed.filter(({ id }) => taken.get(id) === notify);
      await savePatches(db, store, chosen, notify === 1);
    }
  });
  return ids.length;
}

export async function matchWaitingPatches(store: Store, signal?: AbortSignal): Promise<void> {
  while ((await matchSomePatches(store)) > 0) signal?.throwIfAborted();
}
