import Type from 'typebox';
import { requireMail } from '../../archive/read/mail.ts';
import type { Context, Server } from '../context.ts';
import { sendAttachment, sendDiff, sendRaw } from '../downloads.ts';
import { okResponse, byMessageId, fileResponse, Message, Thread } from './schemas.ts';

export function messageRoutes(api: Server, { store: { read: db }, reads }: Context): void {
  const sharedSchema = { tags: ['messages'], params: byMessageId };

  api.get(
    '/messages/:messageId',
    {
      schema: {
        ...sharedSchema,
        operationId: 'getMessage',
        summary: "Get a mail's record",
        response: okResponse(Message),
      },
    },
    async ({ params }, reply) =>
      reads.json('record', { row: await requireMail(db, params.messageId) }, reply),
  );

  api.get(
    '/messages/:messageId/raw',
    {
      schema: {
        ...sharedSchema,
        operationId: 'getRawMessage',
        summary: 'Download a mail exactly as it was received',
        response: fileResponse('text/plain'),
      },
    },
    async ({ params }, reply) => sendRaw(reply, db, await requireMail(db, params.messageId)),
  );

  api.get(
    '/messages/:messageId/diff',
    {
      schema: {
        ...sharedSchema,
        operationId: 'getMessageDiff',
        summary: "Download a mail's diff",
        response: fileResponse('text/plain'),
      },
    },
    async ({ params }, reply) => sendDiff(reply, reads, await requireMail(db, params.messageId)),
  );

  const byIndex = Type.Object({
    ...byMessageId.properties,
    index: Type.Integer({
      minimum: 0,
      description: "The index in the record's `attachments`, counted from 0",
    }),
  });
  api.get(
    '/messages/:messageId/attachments/:index',
    {
      schema: {
        ...sharedSchema,
        params: byIndex,
        operationId: 'getAttachment',
        summary: 'Download an attachment',
        response: fileResponse('application/octet-stream'),
      },
    },
    async ({ params }, reply) =>
      sendAttachment(reply, reads, await requireMail(db, params.messageId), params.index),
  );

  api.get(
    '/threads/:messageId',
    {
      schema: {
        ...sharedSchema,
        operationId: 'getThread',
        summary: 'Get the thread of a mail, in reading order',
        response: okResponse(Thread),
      },
    },
    async ({ params }, reply) =>
      reads.json('thread', { row: await requireMail(db, params.messageId) }, reply),
  );
}
