import { sql } from 'kysely';
import { inChunks, insertMissingRows, insertRows } from '../chunks.ts';
import { precompiledIn } from '../precompiled.ts';
import type { Database } from '../schema.ts';
import { DUE, type BaseResult, type BaseRow } from './schema.ts';

export const NO_REF = { head: null, commits: null } as const;
export const NO_BASE = {
  inputs: null,
  base: null,
  hash: null,
  repository: null,
  trailers: null,
  ...NO_REF,
} as const;
export const NO_RESULT: BaseResult = {
  ...NO_BASE,
  awaits_declared: 0,
  has_dependencies: 0,
  paths: '[]',
  applies: null,
  conflict: null,
  remaining: null,
  repair: null,
};

/** The row of a series that has not been looked at. */
export function blankRow(series: number): BaseRow {
  const schedule = { due: DUE.backlog, not_before: 0, is_live: 0, is_quiet: 1, announced: null } as const;
  return { series, mails: '', states: '', is_open: 1, ...schedule, ...NO_RESULT };
}

const selectBases = precompiledIn((db, chunk: number[]) =>
  db.selectFrom('bases').selectAll().where('series', 'in', chunk),
);

export async function loadBases(db: Database, series: Iterable<number>): Promise<Map<number, BaseRow>> {
  const rows = await selectBases(db, series);
  return new Map(rows.map((row) => [row.series, row]));
}

export async function loadBase(db: Database, series: number): Promise<BaseRow | undefined> {
  return (await loadBases(db, [series])).get(series);
}

export async function replaceBases(db: Database, series: number[], rows: BaseRow[]): Promise<void> {
  await inChunks(series, (chunk) => db.deleteFrom('bases').where('series', 'in', chunk));
  await insertRows(db, 'bases', rows);
}

export async function updateBases(db: Database, series: number[], change: Partial<BaseRow>): Promise<void> {
  await inChunks(series, (chunk) => db.updateTable('bases').set(change).where('series', 'in', chunk));
}

/** The series that are due by `now`, the latest arrival first. */
export async function listDue(db: Database, due: BaseRow['due'], now: number, limit: number) {
  const rows = await db
    .selectFrom('bases')
    .select('series')
    .where('due', '=', due)
    .where('not_before', '<=', now)
    .orderBy('series', 'desc')
    .limit(limit)
    .execute();
  return rows.map(({ series }) => series);
}

/** All that a daemon would work on: live series first, then the most recently active, and last those that were put off. */
export async function listBacklog(db: Database): Promise<number[]> {
  const rows = await db
    .selectFrom('bases')
    .leftJoin('series_status', 'series_status.series', 'bases.series')
    .select('bases.series')
    .where('due', '>=', DUE.backlog)
    .orderBy('due', 'desc')
    .orderBy('not_before')
    .orderBy('last_activity', 'desc')
    .execute();
  return rows.map(({ series }) => series);
}

/** Makes rows due, but none less urgent than it is. */
function markDue(db: Database) {
  const due = sql<
    BaseRow['due']
  >`case when is_open = 1 then ${sql.lit(DUE.backlog)} else ${sql.lit(DUE.onDemand)} end`;
  return db.updateTable('bases').set({ due }).where('due', '=', DUE.never);
}

export async function markSeriesDue(db: Database, series: number[]): Promise<void> {
  await inChunks(series, (chunk) => markDue(db).where('series', 'in', chunk));
}

export async function markDependentsDue(db: Database): Promise<void> {
  await markDue(db)
    .where(sql<boolean>`has_dependencies = 1`)
    .execute();
}

function onList(db: Database, list: string) {
  return db
    .selectFrom('message_lists')
    .innerJoin('messages', 'messages.id', 'message_lists.message')
    .select('messages.series')
    .where('list', '=', list)
    .where('messages.series', 'is not', null);
}

/** Makes every series of a list due, and adds the open ones that have no row. */
export async function markListDue(db: Database, list: string, isQuiet: boolean): Promise<void> {
  await markDue(db).where('series', 'in', onList(db, list)).execute();
  if (isQuiet) {
    const rows = db.updateTable('bases').set({ is_quiet: 1 }).where('due', '<', DUE.live);
    await rows.where('series', 'in', onList(db, list)).execute();
  }
  const open = await db
    .selectFrom('series_status')
    .select('series')
    .where('waiting_on', 'is not', null)
    .where('series', 'in', onList(db, list))
    .execute();
  await insertMissingRows(
    db,
    'bases',
    open.map(({ series }) => blankRow(series)),
  );
}

/** The series of a list whose result a new commit may change. */
export function loadWatched(db: Database, list: string) {
  return db
    .selectFrom('bases')
    .select(['series', 'paths', 'awaits_declared'])
    .where('due', '=', DUE.never)
    .where((eb) => eb.or([eb('is_open', '=', 1), eb('hash', 'is', null), eb('awaits_declared', '=', 1)]))
    .where((eb) =>
      eb.exists(
        eb
          .selectFrom('messages')
          .innerJoin('message_lists', 'messages.id', 'message_lists.message')
          .select('list')
          .whereRef('messages.series', '=', 'bases.series')
          .where('list', '=', list),
      ),
    )
    .execute();
}

/** Lets the work that waited for a repository start. */
export async function endPostponements(db: Database): Promise<void> {
  await db
    .updateTable('bases')
    .set({ not_before: 0 })
    .where('due', '>=', DUE.backlog)
    .where('not_before', '>', 0)
    .execute();
}

export function listBasesIn(db: Database, repository: number) {
  return db.selectFrom('bases').select(['series', 'hash']).where('repository', '=', repository).execute();
}

export async function hasUnmatched(db: Database, messages: number[]): Promise<boolean> {
  const rows = await inChunks(messages, (chunk) =>
    db.selectFrom('unmatched').select('message').where('message', 'in', chunk),
  );
  return rows.length > 0;
}

export async function deleteAllBases(db: Database): Promise<void> {
  await db.deleteFrom('bases').execute();
  await db.deleteFrom('respaced_patches').execute();
}

const forgetRefs = (db: Database) => db.updateTable('bases').set({ ...NO_REF, trailers: null });

export async function forgetRefsIn(db: Database, repository: number): Promise<void> {
  await forgetRefs(db).where('repository', '=', repository).execute();
}

/** Their commits hold the mail of other series. */
export async function forgetDependentsRefs(db: Database): Promise<void> {
  await forgetRefs(db).where('has_dependencies', '=', 1).execute();
  await markDependentsDue(db);
}
