import type { Database } from './schema.ts';

/** Steps from name to name along the index, where DISTINCT would read all of it. */
export async function listNames(db: Database): Promise<string[]> {
  const names: string[] = [];
  for (;;) {
    const next = await db
      .selectFrom('message_lists')
      .select('list')
      .where('list', '>', names.at(-1) ?? '')
      .orderBy('list')
      .limit(1)
      .executeTakeFirst();
    if (!next) return names;
    names.push(next.list);
  }
}
