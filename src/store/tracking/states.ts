import { sql } from 'kysely';
import { inChunks, ROWS_PER_INSERT } from '../chunks.ts';
import { parseParts } from '../landing/candidates.ts';
import type { Database, MessageRow } from '../schema.ts';

export async function updateStates(
  db: Database,
  mails: Pick<MessageRow, 'id' | 'state' | 'state_reason' | 'state_source'>[],
): Promise<void> {
  const values = mails.map(
    ({ id, state, state_reason, state_source }) =>
      sql`(cast(${id} as bigint), ${state}, ${state_reason}, ${state_source})`,
  );
  const update = (chunk: typeof values) =>
    sql`with given (id, state, reason, source) as (values ${sql.join(chunk)})
      update messages set state = given.state, state_reason = given.reason, state_source = given.source
      from given where messages.id = given.id`.execute(db);
  await inChunks(values, (chunk) => ({ execute: async () => (await update(chunk)).rows }), ROWS_PER_INSERT);
}

/** Notes on a mail's newest decision which computed state it overrides. */
export async function saveOverridden(
  db: Database,
  id: number,
  overrides: MessageRow['state'],
): Promise<void> {
  await db.updateTable('decisions').set({ overrides }).where('id', '=', id).execute();
}

/** Loads the commits that these mails match, oldest first. `landed` is 0 if the commit went to a closer patch. */
export async function loadMatchedCommits(db: Database, ids: number[]) {
  const rows = await inChunks(ids, (chunk) =>
    db
      .selectFrom('matches')
      .innerJoin('commits', 'commits.id', 'matches.commit_id')
      .leftJoin('candidates', (join) =>
        join
          .onRef('candidates.commit_id', '=', 'matches.commit_id')
          .onRef('candidates.message', '=', 'matches.message')
          // A maintainer who names the commit speaks of the whole mail.
          .on('matches.evidence', '<>', 'correction'),
      )
      .select(['matches.message', 'landed', 'hash', 'committed', 'matches.evidence', 'parts'])
      .where('matches.message', 'in', chunk)
      .orderBy('committed')
      .orderBy('hash'),
  );
  return rows.map((row) => ({ ...row, parts: parseParts(row.parts) }));
}

export async function countStrays(db: Database, list: string): Promise<number> {
  const strays = db
    .selectFrom('message_lists')
    .innerJoin('messages', 'messages.id', 'message')
    .select((eb) => eb.fn.countAll<number>().as('count'))
    .where('list', '=', list)
    .where('state_reason', '=', 'other-project');
  return (await strays.executeTakeFirstOrThrow()).count;
}
