// The patch behind a commit that no linked branch has, such as one that was rebased in a user's checkout.
import { chooseLandings } from '../../git/choose.ts';
import type { Commit } from '../../git/commit.ts';
import { fingerprintCommit } from '../../git/fingerprint.ts';
import { matchMail } from '../../git/parts.ts';
import { wordsOf } from '../../query/words.ts';
import type { Query } from '../../query/tree.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { loadRows } from '../../store/index/messages.ts';
import { readFingerprints } from '../landing/match-patches.ts';
import { findPatches, mostTelling, phraseIn } from './lookalikes.ts';

const CANDIDATES_PER_CLUE = 10;
const LINES_AS_CLUES = 2;

/** It judges by the rules that a sync does, among the patches with the commit's title, patch id, links or longest lines. */
export async function findPatchOf(store: Store, list: string | undefined, commit: Commit) {
  const fingerprint = fingerprintCommit(commit);
  const added = commit.files.flatMap(({ hunks }) =>
    hunks.flatMap(({ lines }) => lines.filter((line) => line.startsWith('+'))),
  );
  const clues: Query[] = [
    ...commit.links.map((value) => ({ type: 'exact', field: 'mid', value }) as const),
    ...(fingerprint.patchId
      ? [{ type: 'exact', field: 'patchid', value: fingerprint.patchId } as const]
      : []),
    ...(wordsOf(commit.title).length > 0 ? [phraseIn('subject', commit.title)] : []),
    ...mostTelling(added, LINES_AS_CLUES).map((line) => phraseIn('added', line)),
  ];
  const ids = new Set<number>();
  for (const clue of clues)
    for (const id of (await findPatches(store, list, [clue], CANDIDATES_PER_CLUE)).ids) ids.add(id);
  const fingerprints = new Map(await readFingerprints(store.read, [...ids]));
  const rows = await loadRows(store.read, 'id', [...ids]);
  const claims = rows.flatMap(({ id: message, message_id, date, sender, series }) => {
    const patch = fingerprints.get(message);
    const match = patch && matchMail(patch, fingerprint);
    const { hash, committed } = commit;
    const isClaim = match && ['whole', 'reworked'].includes(match.relation);
    return isClaim
      ? { ...match, commit_id: 0, hash, committed, message, message_id, date, sender, series }
      : [];
  });
  const { landed, settled } = chooseLandings(claims);
  const [patch] = landed;
  const revisions = [...landed, ...settled.filter(({ relation }) => relation !== 'overtaken')];
  return patch && patch.evidence !== 'overtaken'
    ? { patch: { ...patch, evidence: patch.evidence }, revisions: revisions.map(({ message }) => message) }
    : undefined;
}
