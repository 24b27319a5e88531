// The archive's edition is a random word that each commit replaces, unless it only keeps the books of background work.
// It is stored by the transaction that made the change, so every process and host sees the two at once.
import { randomUUID } from 'node:crypto';
import type { CompiledQuery, LogEvent } from 'kysely';
import { precompiled } from '../precompiled.ts';
import type { Database } from '../schema.ts';

const EDITION_KEY = 'edition';
/** The health check writes this key, to learn whether the archive takes writes. */
export const PROBED_AT_KEY = 'probed-at';
const READS = /^\s*select\b/;
/** These are written every few seconds, and no page shows them. Any other statement counts as a change. */
const BOOKKEEPING =
  /^(?:insert into|update|delete from) "(?:leases|sources|outbox|attempts|sessions|mailed_links|unread_replies)"/;

function isChange({ sql, parameters }: CompiledQuery): boolean {
  const isProbe = /^(?:insert into|delete from) "meta"/.test(sql) && parameters[0] === PROBED_AT_KEY;
  return !(READS.test(sql) || BOOKKEEPING.test(sql) || isProbe);
}

/** Watches a writer's statements, so that no writer has to know of editions. Give `log` to its Kysely. */
export function watchChanges() {
  let hasChanged = false;
  return {
    log: ({ query }: LogEvent) => void (hasChanged ||= isChange(query)),
    /** Runs the work of a transaction, and then starts a new edition if it changed something. */
    async publishing<Result>(db: Database, work: () => Promise<Result>): Promise<Result> {
      hasChanged = false;
      const result = await work();
      if (!hasChanged) return result;
      const row = { key: EDITION_KEY, value: randomUUID() };
      await db
        .insertInto('meta')
        .values(row)
        .onConflict((conflict) => conflict.column('key').doUpdateSet(row))
        .execute();
      return result;
    },
  };
}

const loadValue = precompiled((db, [key]: [string]) =>
  db.selectFrom('meta').select('value').where('key', '=', key),
);

export async function readEdition(db: Database): Promise<string> {
  return (await loadValue(db, [EDITION_KEY]))[0]?.value ?? '';
}
