import { findImported, markUnread } from '../../store/contributors/commands.ts';
import { ofType } from '../settle/changes.ts';
import type { Subscriber } from '../settle/subscriber.ts';

/** Notes each new reply, which a job then reads for commands. History is passed by, and so costs nothing. */
export const scheduleCommands: Subscriber = async ({ db, now }, { news }) => {
  const replies = ofType(news, 'received').flatMap(({ former, copy }) =>
    !former && copy.columns.kind === 'reply' && !copy.facts.mayBeAutoReply ? copy : [],
  );
  if (replies.length === 0) return;
  const imported = await findImported(
    db,
    replies.map(({ id }) => id),
  );
  // Batches are indexed in any order, and commands must keep that of their arrival.
  await markUnread(
    db,
    replies.flatMap(({ id, columns: { message_id, received } }) =>
      imported.has(id) ? [] : { message_id, due: Math.min(received, now) },
    ),
  );
};
