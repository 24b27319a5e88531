import type { PatchFingerprint } from '../../git/fingerprint.ts';
import { insertRows } from '../../store/chunks.ts';
import { deleteOwned } from '../../store/delete.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { loadMails, loadRows } from '../../store/index/messages.ts';
import { deleteCandidates } from '../../store/landing/candidates.ts';
import { loadUnmatched, takeUnmatched } from '../../store/landing/fingerprints.ts';
import { deleteMatches } from '../../store/landing/matches.ts';
import { replaceRespaced } from '../../store/bases/respaced.ts';
import { bit, type Database } from '../../store/schema.ts';
import { readViews, type ViewParser } from '../parse/views.ts';
import { HISTORY, inTransaction, NEWS, type Transaction } from '../transaction.ts';
import { addPatchCandidates } from './candidates.ts';
import { replacePatchFiles } from './foreign-patches.ts';
import { updateLandings } from './update-landings.ts';

const PATCHES_PER_TRANSACTION = 400;

/** Drops the matches of mails that were removed or are no longer patches. Another revision may then take the commit. */
export async function forgetPatches(tx: Transaction, mails: number[]): Promise<void> {
  if (mails.length === 0) return;
  // A pull request that is read again keeps its landing, as a patch does.
  const pulls = new Set(
    (await loadRows(tx.db, 'id', mails)).flatMap(({ id, kind }) => (kind === 'pull' ? id : [])),
  );
  const ids = mails.filter((id) => !pulls.has(id));
  await takeUnmatched(tx.db, ids);
  await deleteOwned(tx.db, 'patch', ids);
  await replaceRespaced(tx.db, ids, []);
  const pairs = [
    ...(await deleteMatches(tx.db, 'message', ids)),
    ...(await deleteCandidates(tx.db, 'message', ids)),
  ];
  await updateLandings(tx, { commits: pairs.map(({ commit_id }) => commit_id) });
  await replacePatchFiles(tx, ids);
}

async function savePatches(tx: Transaction, patches: Map<number, PatchFingerprint>): Promise<void> {
  const messages = [...patches.keys()];
  await deleteOwned(tx.db, 'patch', messages);
  await insertRows(
    tx.db,
    'patch_fingerprints',
    [...patches].map(([message, fingerprint]) => ({ message, fingerprint: JSON.stringify(fingerprint) })),
  );
  await deleteCandidates(tx.db, 'message', messages);
  await addPatchCandidates(tx.db, patches);
  await updateLandings(tx, { messages });
  await replacePatchFiles(tx, messages, patches);
}

export async function readFingerprints(db: Database, ids: number[], parser?: ViewParser) {
  const mails = await loadMails(db, 'id', ids);
  const views = await readViews(db, ids, { view: 'fingerprint' }, parser);
  const fingerprints: [number, PatchFingerprint][] = [];
  for (const { row, facts } of mails) {
    const text = views.get(row.id);
    const origin = { sender: facts.from, isRelayed: !!facts.relay, delivered: facts.delivered ?? null };
    if (text) fingerprints.push([row.id, { ...text, ...origin }]);
  }
  return fingerprints;
}

/** Matches one batch of waiting patches with the stored commits, without running git. Returns the batch's size. */
export async function matchSomePatches(store: Store, parser?: ViewParser): Promise<number> {
  const ids = await loadUnmatched(store.read, PATCHES_PER_TRANSACTION);
  if (ids.length === 0) return 0;
  const fingerprints = await readFingerprints(store.read, ids, parser);
  await inTransaction(
    store,
    async (tx) => {
      const taken = new Map(
        (await takeUnmatched(tx.db, ids)).map(({ message, is_news }) => [message, is_news]),
      );
      for (const cause of [HISTORY, NEWS]) {
        const chosen = new Map(fingerprints.filter(([id]) => taken.get(id) === bit(cause.isNews)));
        if (chosen.size > 0) await tx.within(cause, (part) => savePatches(part, chosen));
      }
    },
    HISTORY,
  );
  return ids.length;
}

export async function matchWaitingPatches(
  store: Store,
  signal?: AbortSignal,
  parser?: ViewParser,
): Promise<void> {
  while ((await matchSomePatches(store, parser)) > 0) signal?.throwIfAborted();
}
