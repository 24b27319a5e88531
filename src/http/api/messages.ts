import Type from 'typebox';
import { requireMail } from '../../archive/read/mail.ts';
import type { Context, Server } from '../context.ts';
import { sendAttachment, sendDiff, sendRaw } from '../downloads.ts';
import { okResponse, byMessageId, fileResponse } from './route-schemas.ts';
import { count, flag, Message, nullable, nullableText, text, Thread } from './schemas.ts';
import { remark } from './remark-schemas.ts';

const Remarks = Type.Object({
  items: Type.Array(
    Type.Object({
      ...remark,
      file: Type.Integer({ description: "The index in the patch's `files`, counted from 0" }),
      path: text,
      row: Type.Integer({
        description: "The index among the file's hunk headers and lines, or -1 for the file's header",
      }),
      line: nullableText,
      oldLine: nullable(count),
      newLine: nullable(count),
      replies: Type.Array(Type.Object(remark)),
    }),
  ),
  complete: flag,
});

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

  api.get(
    '/messages/:messageId/remarks',
    {
      schema: {
        ...sharedSchema,
        operationId: 'getRemarks',
        summary: "Get the remarks that replies make on the lines of a patch's diff",
        response: okResponse(Remarks),
      },
    },
    async ({ params }, reply) =>
      reads.json('remarks', { row: await requireMail(db, params.messageId) }, reply),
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
