import Type from 'typebox';
import { COMMAND_STATUSES, readCommandRecords } from '../../archive/commands/records.ts';
import { requireMail } from '../../archive/read/mail.ts';
import type { Context, Server } from '../context.ts';
import { byMessageId, okResponse } from './route-schemas.ts';
import { count, nullable, nullableText, text } from './schemas.ts';

const Command = Type.Object({
  command: text,
  target: nullableText,
  status: Type.Enum([...COMMAND_STATUSES]),
  reason: nullableText,
  action: nullable(count),
});

export function commandRoutes(api: Server, { store: { read: db } }: Context): void {
  api.get(
    '/messages/:messageId/commands',
    {
      schema: {
        tags: ['states and checks'],
        operationId: 'listCommands',
        summary: 'List the commands in a reply, and what became of each',
        params: byMessageId,
        response: okResponse(Type.Object({ items: Type.Array(Command) })),
      },
    },
    async ({ params }) => ({
      items: await readCommandRecords(db, (await requireMail(db, params.messageId)).message_id),
    }),
  );
}
