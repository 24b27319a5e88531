import { inChunks } from '../chunks.ts';
import type { Database, Schema } from '../schema.ts';

type Kind = Schema['corrections']['kind'];

/** Marks a mail's corrections of these kinds as history, except for its newest. */
export async function retireCorrections(
  db: Database,
  messageId: string,
  kinds: readonly Kind[],
  target?: string,
): Promise<void> {
  const ofMail = db.selectFrom('corrections').where('message_id', '=', messageId);
  await db
    .updateTable('corrections')
    .set({ is_latest: 0 })
    .where('message_id', '=', messageId)
    .where('kind', 'in', kinds)
    .$if(target !== undefined, (query) => query.where('target', '=', target ?? ''))
    .where(
      'id',
      '<',
      ofMail.select((eb) => eb.fn.max('id').as('id')),
    )
    .execute();
}

/** Loads the corrections that hold, of which any of these mails is the subject or the target. */
export function loadCorrections(db: Database, messageIds: string[]) {
  return inChunks(messageIds, (chunk) =>
    db
      .selectFrom('corrections')
      .select(['id', 'message_id', 'kind', 'target'])
      .where('is_latest', '=', 1)
      .where((eb) => eb.or([eb('message_id', 'in', chunk), eb('target', 'in', chunk)]))
      .orderBy('id'),
  );
}
