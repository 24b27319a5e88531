import { insertMissingRows } from '../../store/chunks.ts';
import type { MessageRow } from '../../store/schema.ts';
import { DAY_MS } from '../../store/time.ts';
import { ofType } from '../settle/changes.ts';
import type { Subscriber } from '../settle/subscriber.ts';

/** A mail may wait over a weekend for a list's moderator. An older one commands nothing. */
const MAX_AGE_MS = 3 * DAY_MS;

export const isRecent = ({ date, received }: Pick<MessageRow, 'date' | 'received'>, now: number) =>
  Math.min(date, received) > now - MAX_AGE_MS;

/** Notes each new reply, which a job then reads for commands. History is passed by, and so costs nothing. */
export const scheduleCommands: Subscriber = async ({ db, now }, { news }) => {
  const replies = ofType(news, 'received').filter(
    ({ former, copy: { columns, facts } }) =>
      !former && columns.kind === 'reply' && !facts.mayBeAutoReply && isRecent(columns, now),
  );
  if (replies.length > 0)
    await insertMissingRows(
      db,
      'unread_replies',
      replies.map(({ copy }) => ({ message_id: copy.columns.message_id, due: now })),
    );
};
