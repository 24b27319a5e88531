import type { Aliases } from '../../assemble/aliases.ts';
import { byDate } from '../../assemble/mail-facts.ts';
import { loadMails, type IndexedMail } from '../../store/index/messages.ts';
import { findRepliesNaming } from '../../store/references/prerequisites.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { loadLandings } from './landings.ts';
import { loadAliases } from '../people/aliases.ts';
import { isCurrentPatch } from '../settle/current-patch.ts';
import { commitOf } from './commits.ts';
import { resolvePrerequisites, type Need, type Resolution } from './resolve.ts';

export interface NeededPatch {
  row: MessageRow;
  /** The key of its series. */
  series: string;
  /** The commit that it, or another revision of it, landed as. Null if it has not landed, or was reverted. */
  commit: string | null;
}

export interface GraphSeries {
  key: IndexedMail;
  /** Its mails, by position. */
  members: IndexedMail[];
  commits: Map<number, string | null>;
}

function cached<T>(cache: Map<number, T>, id: number, load: () => T): T {
  const value = cache.get(id) ?? load();
  cache.set(id, value);
  return value;
}

/** Series and what they need, each loaded once. It is meant for one read, since it notices no change. */
export class DependencyGraph {
  private readonly loaded = new Map<number, Promise<GraphSeries>>();
  private readonly resolved = new Map<number, Promise<Resolution>>();
  private aliases?: Promise<Aliases>;

  constructor(readonly db: Database) {}

  series(id: number): Promise<GraphSeries> {
    return cached(this.loaded, id, async () => {
      const members = await loadMails(this.db, 'series', [id]);
      members.sort((a, b) => (a.row.position ?? 0) - (b.row.position ?? 0));
      const key = members.find(({ row }) => row.id === id);
      if (!key) throw new Error('a series changed while its dependencies were read; try again');
      const rows = members.map(({ row }) => row);
      const landingsOf = await loadLandings(this.db, rows);
      return { key, members, commits: new Map(rows.map((row) => [row.id, commitOf(landingsOf(row))])) };
    });
  }

  resolve(id: number): Promise<Resolution> {
    return cached(this.resolved, id, async () => {
      const aliases = await (this.aliases ??= loadAliases(this.db));
      const { key, members } = await this.series(id);
      // Its sender may add a forgotten line in a reply. Nobody else may put patches in front of a series.
      const replies = (await loadMails(this.db, 'id', await findRepliesNaming(this.db, id)))
        .filter(({ facts }) => aliases.haveSameSender(facts, key.facts))
        .sort((a, b) => byDate(a.facts, b.facts));
      return resolvePrerequisites(this.db, aliases, [...members, ...replies]);
    });
  }

  async patchesOf({ series, patches }: Need): Promise<NeededPatch[]> {
    const { key, members, commits } = await this.series(series);
    const rows = patches === 'all' ? members.filter(isCurrentPatch).map(({ row }) => row) : patches;
    return rows.map((row) => ({ row, series: key.row.message_id, commit: commits.get(row.id) ?? null }));
  }
}

export const haveLanded = (patches: NeededPatch[]) =>
  patches.length > 0 && patches.every(({ commit }) => commit);
