import { sql } from 'kysely';
import { inChunks, insertRows } from '../chunks.ts';
import { precompiledIn } from '../precompiled.ts';
import type { Bit, Database } from '../schema.ts';

/** Whether a row of `messages` is damaged, as its mail or a repository shows. */
export const IS_DAMAGED = sql<Bit>`(case when messages.id in (select message from respaced_patches) then 1 else messages.damaged end)`;

const selectRespaced = precompiledIn((db, chunk: number[]) =>
  db.selectFrom('respaced_patches').select('message').where('message', 'in', chunk),
);

export async function filterRespaced(db: Database, messages: number[]): Promise<Set<number>> {
  const rows = await selectRespaced(db, messages);
  return new Set(rows.map(({ message }) => message));
}

export async function replaceRespaced(db: Database, messages: number[], respaced: number[]): Promise<void> {
  await inChunks(messages, (chunk) => db.deleteFrom('respaced_patches').where('message', 'in', chunk));
  await insertRows(
    db,
    'respaced_patches',
    respaced.map((message) => ({ message })),
  );
}
