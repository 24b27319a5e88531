import { isDeepStrictEqual } from 'node:util';
import { group } from 'd3-array';
import { chooseLandings, claimsOfMail, type Candidate } from '../../git/choose.ts';
import { insertRows } from '../../store/chunks.ts';
import { loadRows } from '../../store/index/messages.ts';
import { loadClaimsNear } from '../../store/index/ties.ts';
import { deleteCandidates, loadCandidates, loadPairs } from '../../store/landing/candidates.ts';
import { loadLandingCorrections, type LandingCorrection } from '../../store/landing/corrections.ts';
import { deleteMatch, deleteMatches, loadMatches, updateMatch } from '../../store/landing/matches.ts';
import { bit, type Database } from '../../store/schema.ts';
import type { Transaction } from '../transaction.ts';
import { judgeClaims } from './judge-claims.ts';
import { findUndone, listReverted } from './reverts.ts';

interface Changed {
  /** Mails whose candidates or corrections have changed. */
  messages?: number[];
  /** Commits that are new, have lost a candidate, or have gained or lost a revert. */
  commits?: number[];
  /** Those of the commits that have just been read. */
  newCommits?: number[];
}

/** The commits that a mail claims. What a maintainer has said outranks what the rules found. */
function correctedClaims(candidates: Candidate[], corrections: LandingCorrection[]): Candidate[] {
  const landings = corrections.filter(({ kind }) => kind === 'landed');
  if (landings.length === 0)
    return claimsOfMail(
      candidates.filter(({ hash }) => !corrections.some(({ target }) => target === null || target === hash)),
    );
  return landings.flatMap(({ commit_id, committed, target, mailKind, ...mail }): Candidate[] => {
    if (commit_id === null || committed === null || target === null) return [];
    const { similarity = 0, overlap = null } = candidates.find((each) => each.commit_id === commit_id) ?? {};
    const relation = mailKind === 'pull' ? 'pull' : 'whole';
    const match = { relation, evidence: 'correction', similarity, closeness: 0, overlap } as const;
    return [{ ...mail, ...match, commit_id, committed, hash: target }];
  });
}

/** Works out every match of these commits. */
async function chooseMatches(db: Database, commits: Set<number>) {
  const claimants = [
    ...(await loadPairs(db, 'commit_id', commits)),
    ...(await loadLandingCorrections(db, { commits })),
  ];
  const messages = new Set(claimants.map(({ message }) => message));
  const candidates = group(await loadCandidates(db, messages), ({ message }) => message);
  const corrections = group(await loadLandingCorrections(db, { messages }), ({ message }) => message);
  const claims = [...messages]
    .flatMap((id) => correctedClaims(candidates.get(id) ?? [], corrections.get(id) ?? []))
    .filter(({ commit_id }) => commits.has(commit_id));
  const matches = [...group(claims, ({ commit_id }) => commit_id).values()].flatMap((rivals) => {
    const { landed, settled } = chooseLandings(rivals);
    return [...landed, ...settled].map((claim) => ({ ...claim, landed: bit(landed.includes(claim)) }));
  });
  const overtaken = matches.filter(({ evidence }) => evidence === 'overtaken');
  const undone = await findUndone(
    db,
    overtaken.map(({ hash }) => hash),
  );
  return matches.filter(({ evidence, hash }) => evidence !== 'overtaken' || !undone.has(hash));
}

/** News is settled at once, so that the states which a landing causes follow it in the event log. */
async function markMatched(tx: Transaction, ids: number[]): Promise<void> {
  tx.marks().addMails(await loadRows(tx.db, 'id', ids));
  if (tx.isNews) await tx.settle();
}

/** Chooses the landings that a change can affect, stores the difference, and marks their patches. */
export async function updateLandings(
  tx: Transaction,
  { messages = [], commits = [], newCommits = [] }: Changed,
): Promise<void> {
  const { db } = tx;
  const related = [
    ...(await loadPairs(db, 'message', messages)),
    ...(await loadLandingCorrections(db, { messages })),
  ];
  const affected = new Set([...commits, ...related.flatMap(({ commit_id }) => commit_id ?? [])]);
  const keyOf = (match: { commit_id: number; message: number }) => `${match.commit_id} ${match.message}`;
  const stored = new Map(
    (await loadMatches(db, 'commit_id', affected)).map((match) => [keyOf(match), match]),
  );
  const chosen = await chooseMatches(db, affected);
  const former = [...stored.values()].filter(({ landed }) => landed);
  const formerMails = new Set(former.map(({ message }) => message));
  const formerCommits = new Set(former.map(({ commit_id }) => commit_id));
  const justRead = new Set(newCommits);

  const moved = chosen.filter((match) => stored.get(keyOf(match))?.landed !== match.landed);
  const added = [];
  for (const { commit_id, message, evidence, similarity, closeness, landed } of chosen) {
    const row = { commit_id, message, evidence, similarity, closeness, landed };
    const before = stored.get(keyOf(row));
    stored.delete(keyOf(row));
    if (!before) added.push({ ...row, edits: null });
    else if (!isDeepStrictEqual(before, { ...before, ...row })) await updateMatch(db, row, row);
  }
  await insertRows(db, 'matches', added);
  for (const match of stored.values()) await deleteMatch(db, match);

  tx.report(
    moved.flatMap(
      ({ landed, evidence, message: mail, message_id: messageId, hash: commit, commit_id, committed }) => {
        if (!landed || evidence === 'overtaken') return [];
        const isFirst = !formerMails.has(mail) && !formerCommits.has(commit_id);
        const isNewCommit = justRead.has(commit_id);
        return { type: 'landed', mail, messageId, commit, committed, evidence, isFirst, isNewCommit };
      },
    ),
  );
  await markMatched(
    tx,
    [...moved, ...stored.values()].map(({ message }) => message),
  );
  const matched = [...chosen, ...stored.values()].map(({ message }) => message);
  await judgeClaims(tx, await loadClaimsNear(db, new Set([...messages, ...matched])));
  if (tx.isNews) await tx.settle();
}

/** Drops the matches of commits that were deleted. Their patches may then land in other commits. */
export async function forgetCommits(
  tx: Transaction,
  deleted: { id: number; reverts: string | null }[],
): Promise<void> {
  const ids = deleted.map(({ id }) => id);
  const matches = await deleteMatches(tx.db, 'commit_id', ids);
  const messages = [...matches, ...(await deleteCandidates(tx.db, 'commit_id', ids))].map(
    ({ message }) => message,
  );
  await updateLandings(tx, { messages, commits: await listReverted(tx.db, deleted) });
  await markMatched(
    tx,
    matches.map(({ message }) => message),
  );
}
