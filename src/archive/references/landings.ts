import { group, least } from 'd3-array';
import type { Evidence } from '../../git/match.ts';
import { findReverts } from '../../store/landing/commits.ts';
import { hasMatches, loadMatches, type StoredMatch } from '../../store/landing/matches.ts';
import { loadMails, loadRows } from '../../store/index/messages.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { loadLaterRevisions } from '../../store/index/series.ts';
import { patchSimilarity, MIN_PATCH_SIMILARITY } from '../../assemble/pair-patches.ts';
import { toIso } from '../phrases/time.ts';

export { EVIDENCE } from '../../git/match.ts';

export interface Landing {
  commit: string;
  evidence: Evidence;
  /** The share of changed lines that patch and commit have in common, in percent. */
  similarity: number;
  title: string;
  date: string;
  revertedBy: string | null;
}

/** The revision that landed in a patch's place. */
export interface LandedRevision {
  messageId: string;
  commit: string;
  isLater: boolean;
}

const MAX_REVISION_STEPS = 30;

/** Maps each series to itself and all the series that revise it, directly or not. */
async function laterSeries(db: Database, series: number[]): Promise<Map<number, Set<number>>> {
  const next = new Map<number, number[]>();
  let newest = new Set(series);
  for (let step = 0; newest.size > 0 && step < MAX_REVISION_STEPS; step++) {
    const superseding = (await loadLaterRevisions(db, newest)).filter(({ patches }) => patches !== '[]');
    const links = group(superseding, ({ earlier }) => earlier);
    for (const id of newest) next.set(id, links.get(id)?.map(({ later }) => later) ?? []);
    newest = new Set([...newest].flatMap((id) => next.get(id) ?? []).filter((id) => !next.has(id)));
  }
  return new Map(
    series.map((first) => {
      const found = new Set([first]);
      for (const id of found) for (const later of next.get(id) ?? []) found.add(later);
      return [first, found];
    }),
  );
}

/** For patches that match no commit, finds the landing of the revision that took their place. */
async function landingsOfSuccessors(db: Database, rows: MessageRow[]): Promise<Map<number, StoredMatch>> {
  const later = await laterSeries(db, [...new Set(rows.flatMap(({ series }) => series ?? []))]);
  const members = await loadRows(
    db,
    'series',
    [...later.values()].flatMap((ids) => [...ids]),
  );
  const matches = await loadMatches(
    db,
    'message',
    members.map(({ id }) => id),
  );
  const landings = matches.filter(({ landed }) => landed);
  if (landings.length === 0) return new Map();
  const ids = new Set([...rows.map(({ id }) => id), ...landings.map(({ message }) => message)]);
  const mails = new Map((await loadMails(db, 'id', ids)).map((stored) => [stored.row.id, stored]));
  return new Map(
    rows.flatMap((row) => {
      const scored = landings.flatMap((match) => {
        const [before, after] = [mails.get(row.id), mails.get(match.message)];
        if (!before || !after || !later.get(row.series ?? 0)?.has(match.series ?? 0)) return [];
        // In its own series, only a mail that replaced it is a revision.
        if (match.series === row.series)
          return after.row.position === row.position ? { match, score: Infinity } : [];
        const areSinglePatches = (row.total ?? 1) === 1 && (after.row.total ?? 1) === 1;
        const score = patchSimilarity(before.facts, after.facts);
        return areSinglePatches || score >= MIN_PATCH_SIMILARITY ? { match, score } : [];
      });
      const [best] = scored.sort((a, b) => b.score - a.score);
      return best ? [[row.id, best.match]] : [];
    }),
  );
}

/** Loads the landings of these mails at once, and returns a function that gives those of each. */
export async function loadLandings(db: Database, rows: MessageRow[]) {
  const patches = rows.filter(({ kind }) => kind === 'patch' || kind === 'pull');
  const hasCommits = patches.length > 0 && (await hasMatches(db));
  const stored = await loadMatches(db, 'message', hasCommits ? patches.map(({ id }) => id) : []);
  // A commit that overtook a patch is no revision of it.
  const all = stored.flatMap(({ evidence, ...match }) =>
    evidence === 'overtaken' ? [] : { ...match, evidence },
  );
  const matches = group(all, ({ message }) => message);
  const reverts = await findReverts(
    db,
    all.flatMap(({ landed, hash }) => (landed ? hash : [])),
  );
  const rivals = await loadMatches(
    db,
    'commit_id',
    all.flatMap(({ landed, commit_id }) => (landed ? [] : commit_id)),
  );
  // A pull request has no series, and is no revision of a patch.
  const sources = group(
    rivals.filter(({ landed, series }) => landed && series !== null),
    ({ commit_id }) => commit_id,
  );
  const successors = await landingsOfSuccessors(
    db,
    hasCommits
      ? patches.filter(({ id, kind, state }) => kind === 'patch' && state !== 'new' && !matches.has(id))
      : [],
  );

  return (row: MessageRow): { landed: Landing[]; landedRevision: LandedRevision | null } => {
    const own = matches.get(row.id) ?? [];
    // Two repositories can hold one commit.
    const landed = [...new Map(own.flatMap((match) => (match.landed ? [[match.hash, match]] : []))).values()];
    const [nearest] = own.toSorted((a, b) => b.closeness - a.closeness);
    // Of the patches of a squash, a revision has about the same share of the commit as this one.
    const source = least(sources.get(nearest?.commit_id ?? 0) ?? [], ({ similarity }) =>
      Math.abs(similarity - (nearest?.similarity ?? 0)),
    );
    const other = landed.length === 0 && (source ?? successors.get(row.id));
    return {
      landed: landed.map(({ hash, evidence, similarity, title, committed }) => ({
        commit: hash,
        evidence,
        similarity,
        title,
        date: toIso(committed),
        revertedBy: reverts.get(hash) ?? null,
      })),
      landedRevision: other
        ? { messageId: other.message_id, commit: other.hash, isLater: other.date >= row.date }
        : null,
    };
  };
}
