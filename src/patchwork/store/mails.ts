// What an answer says of a mail, loaded for a whole page at once.
import { inChunks } from '../../store/chunks.ts';
import type { Database, MessageRow } from '../../store/schema.ts';

export function loadSummaries(db: Database, ids: Iterable<number>) {
  return inChunks(new Set(ids), (chunk) =>
    db.selectFrom('patchwork_mails').selectAll().where('message', 'in', chunk),
  );
}

/** A person goes by the name and the spelling of the address in their newest mail. */
export async function loadSenders(db: Database, senders: Iterable<string>) {
  const rows = await inChunks(new Set(senders), (chunk) =>
    db
      .selectFrom('messages')
      .innerJoin('patchwork_mails', 'message', 'id')
      .select(['sender', 'sender_name', 'sender_address'])
      .where('id', 'in', (eb) =>
        eb
          .selectFrom('messages')
          .select((inner) => inner.fn.max<number>('id').as('id'))
          .where('sender', 'in', chunk)
          .groupBy('sender'),
      ),
  );
  return new Map(rows.map((row) => [row.sender, row]));
}

/** The replies that discuss a patch or a cover. For a pull request that starts a thread, they are the thread's. */
export function loadComments(db: Database, parent: MessageRow, list: string): Promise<MessageRow[]> {
  const replies = db
    .selectFrom('messages')
    .selectAll()
    .where('state', 'is', null)
    .where('is_ignored', '=', 0)
    .where((eb) =>
      eb.exists(
        eb.selectFrom('message_lists').select('list').whereRef('message', '=', 'id').where('list', '=', list),
      ),
    )
    .orderBy('date')
    .orderBy('message_id');
  return (
    parent.series === null
      ? replies.where('thread', '=', parent.id).where('about', 'is', null)
      : replies.where('thread', '=', parent.thread).where('about', '=', parent.id)
  ).execute();
}
