// Finds the series that say they need a series.
import { group } from 'd3-array';
import { hasRows } from '../../store/admin/tables.ts';
import { loadMails } from '../../store/index/messages.ts';
import { loadMatches } from '../../store/landing/matches.ts';
import { findNaming, loadDiscussion } from '../../store/references/prerequisites.ts';
import type { Database } from '../../store/schema.ts';
import type { DependencyGraph } from './graph.ts';
import { loadNumbers } from './numberings.ts';
import { shortIdOf } from './save.ts';

/** Anyone can claim to need a series, so only so many claims are checked, and fewer are shown. */
export const MAX_DEPENDENTS = { CHECKED: 30, SHOWN: 10 };

/** Lists every name by which a prerequisite can mean a mail of these series. */
async function loadNames(db: Database, series: number[]) {
  const mails = await loadMails(db, 'series', series);
  const ids = mails.map(({ row }) => row.id);
  const replies = group(await loadDiscussion(db, ids), ({ about }) => about);
  const matches = group(await loadMatches(db, 'message', ids), ({ message }) => message);
  const messageIds = mails.map(({ row }) => row.message_id);
  const numbers = group(await loadNumbers(db, messageIds), ({ messageId }) => messageId);
  return mails.flatMap(({ row, facts }) =>
    [
      row.message_id,
      row.patch_id,
      facts.seriesPart?.changeId,
      ...(replies.get(row.id) ?? []).map(({ message_id }) => message_id),
      ...(matches.get(row.id) ?? []).map(({ hash }) => shortIdOf(hash)),
      ...(numbers.get(row.message_id) ?? []).map(({ number }) => String(number)),
    ].flatMap((name) => (name ? { name, row } : [])),
  );
}

/** Gives the direct dependents of each of these series: its own sender's first, and then the oldest. */
export async function loadDependents(
  graph: DependencyGraph,
  series: number[],
): Promise<Map<number, number[]>> {
  const dependents = new Map<number, number[]>();
  if (!(await hasRows(graph.db, 'prerequisites'))) return dependents;
  const names = await loadNames(graph.db, series);
  const naming = await findNaming(
    graph.db,
    names.map(({ name }) => name),
  );
  const byName = group(naming, ({ name }) => name);
  const claims = names.flatMap(({ name, row }) =>
    (byName.get(name) ?? []).map((claim) => ({
      ...claim,
      needed: row.series ?? 0,
      isOwn: Number(claim.sender === row.sender),
    })),
  );
  claims.sort((a, b) => b.isOwn - a.isOwn || a.date - b.date || a.message_id.localeCompare(b.message_id));
  for (const [needed, same] of group(claims, (claim) => claim.needed)) {
    const claimants = new Set(same.flatMap((claim) => (claim.series !== needed && claim.series) || []));
    const found: number[] = [];
    // A name can lead to another series that has it too.
    for (const id of [...claimants].slice(0, MAX_DEPENDENTS.CHECKED))
      if ((await graph.resolve(id)).needs.some((need) => need.series === needed)) found.push(id);
    dependents.set(needed, found);
  }
  return dependents;
}
