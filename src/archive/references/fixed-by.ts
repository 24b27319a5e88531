// Finds the later patches that say they fix a patch.
import { group } from 'd3-array';
import type { Person } from '../../mail/person.ts';
import type { State } from '../../query/tree.ts';
import type { IndexedMail } from '../../store/index/messages.ts';
import { loadMatches } from '../../store/landing/matches.ts';
import { findFixes } from '../../store/references/fixes.ts';
import type { FixRow } from '../../store/references/schema.ts';
import type { Database } from '../../store/schema.ts';
import { loadLandings } from './landings.ts';
import { toIso } from '../phrases/time.ts';
import { commitOf } from './commits.ts';
import type { FixedMail } from './fixed-mail.ts';
import { loadAncestry } from './revisions.ts';
import { shortIdOf } from './save.ts';

export interface FixedByEntry {
  messageId: string;
  title: string;
  from: Person;
  date: string | null;
  state: State | null;
  /** The commit that the fix landed as. Null if it is only proposed, or was reverted. */
  commit: string | null;
  source: string;
  evidence: FixedMail['evidence'];
}

/** The commit that adds a driver can have a hundred fixes. Anyone can claim one, so there is a limit. */
const MAX_FIXED_BY = 200;

/** Finds the trailers that may mean each patch, by a commit that it landed as or by a title. */
export async function findTrailersNaming(
  db: Database,
  patches: IndexedMail[],
): Promise<Map<number, FixRow[]>> {
  const ids = patches.map(({ row }) => row.id);
  const landings = (await loadMatches(db, 'message', ids)).filter(({ landed }) => landed);
  const shortIds = landings.map(({ message, hash }) => ({ message, name: shortIdOf(hash) }));
  const titles = [
    ...landings.map(({ message, title }) => ({ message, name: title })),
    ...patches.map(({ row, facts }) => ({ message: row.id, name: facts.seriesPart?.title ?? '' })),
  ];
  const found = new Map(ids.map((id) => [id, new Map<string, FixRow>()]));
  for (const [column, names] of [
    ['short_id', shortIds],
    ['title', titles],
  ] as const) {
    const rows = await findFixes(
      db,
      column,
      names.map(({ name }) => name),
    );
    const byName = group(rows, (row) => row[column]);
    for (const { message, name } of names)
      for (const row of byName.get(name)?.slice(0, MAX_FIXED_BY) ?? [])
        found.get(message)?.set(`${row.message} ${row.rank}`, row);
  }
  return new Map([...found].map(([id, rows]) => [id, [...rows.values()]]));
}

/** Keeps one entry for the revisions of each fix: the one that landed, or else the last. */
export async function toFixedBy(
  db: Database,
  fixes: { mail: IndexedMail; source: string; evidence: FixedMail['evidence'] }[],
): Promise<FixedByEntry[]> {
  if (fixes.length === 0) return [];
  const rows = fixes.map(({ mail }) => mail.row);
  const landingsOf = await loadLandings(db, rows);
  const revises = await loadAncestry(
    db,
    rows.flatMap(({ series }) => series ?? []),
  );
  const candidates = fixes.map(({ mail: { row, facts }, source, evidence }) => {
    const landings = landingsOf(row);
    const entry = {
      messageId: row.message_id,
      title: facts.seriesPart?.title ?? '',
      from: facts.from,
      date: toIso(facts.date),
      state: row.state,
      commit: commitOf(landings),
      source,
      evidence,
    };
    return { row, entry, rank: Number(entry.commit !== null) + Number(landings.landed.length > 0) };
  });
  type Candidate = (typeof candidates)[number];
  const isSameFix = ({ row: a, entry: first }: Candidate, { row: b, entry: second }: Candidate) =>
    a.id === b.id ||
    (first.commit && second.commit
      ? first.commit === second.commit
      : revises(a, b) || revises(b, a) || (first.title === second.title && a.sender === b.sender));
  candidates.sort(
    (a, b) => b.rank - a.rank || b.row.date - a.row.date || a.row.message_id.localeCompare(b.row.message_id),
  );
  const kept: Candidate[] = [];
  for (const candidate of candidates)
    if (!kept.some((each) => isSameFix(each, candidate))) kept.push(candidate);
  return kept
    .sort((a, b) => Number(!a.entry.commit) - Number(!b.entry.commit) || a.row.date - b.row.date)
    .slice(0, MAX_FIXED_BY)
    .map(({ entry }) => entry);
}
