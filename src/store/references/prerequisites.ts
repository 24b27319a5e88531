import { inChunks } from '../chunks.ts';
import { precompiledBy, precompiledIn } from '../precompiled.ts';
import type { Database } from '../schema.ts';

type SaidBy = 'id' | 'about';

/**
 * Each prerequisite with the patch or cover that it is said of: by that mail itself, or by a reply to it. A patch that has
 * been replaced no longer speaks for its series.
 */
function currentPrerequisites(db: Database, saidBy: SaidBy) {
  return db
    .selectFrom('prerequisites')
    .innerJoin('messages as source', 'source.id', 'prerequisites.message')
    .innerJoin('messages as member', 'member.id', `source.${saidBy}`)
    .where('source.series', saidBy === 'id' ? 'is not' : 'is', null)
    .where('member.replaced', '=', 0)
    .where('member.series', 'is not', null);
}

const selectDependent = precompiledBy((db, saidBy: SaidBy, chunk: number[]) =>
  currentPrerequisites(db, saidBy).select('member.series').distinct().where('member.series', 'in', chunk),
);

/** Returns those of these series that name a prerequisite, or have a reply that does. */
export async function filterDependent(db: Database, series: number[]): Promise<Set<number>> {
  const rows = [
    ...(await selectDependent(db, 'id', series)),
    ...(await selectDependent(db, 'about', series)),
  ];
  return new Set(rows.flatMap((row) => row.series ?? []));
}

const selectNaming = precompiledBy((db, saidBy: SaidBy, chunk: string[]) =>
  currentPrerequisites(db, saidBy)
    .select(['name', 'member.series', 'source.sender', 'source.date', 'source.message_id'])
    .where('name', 'in', chunk),
);

/** Finds the series for which any of these is named as a prerequisite. */
export async function findNaming(db: Database, names: Iterable<string>) {
  const distinct = new Set(names);
  return [...(await selectNaming(db, 'id', distinct)), ...(await selectNaming(db, 'about', distinct))];
}

/** The ids of the replies to a series that name a prerequisite, whoever sent them. */
export async function findRepliesNaming(db: Database, series: number): Promise<number[]> {
  const rows = await currentPrerequisites(db, 'about')
    .select('source.id')
    .distinct()
    .where('member.series', '=', series)
    .execute();
  return rows.map(({ id }) => id);
}

export function findByPatchIds(db: Database, patchIds: string[]) {
  return inChunks(patchIds, (chunk) =>
    db
      .selectFrom('messages')
      .select('id')
      .where('patch_id', 'in', chunk)
      .where('series', 'is not', null)
      .where('is_notice', '=', 0),
  );
}

/** Loads the Message-IDs of the mails that discuss these patches and covers. */
export const loadDiscussion = precompiledIn((db, ids: number[]) =>
  db.selectFrom('messages').select(['about', 'message_id']).where('about', 'in', ids),
);
