import Type from 'typebox';
import type { Asking } from '../../archive/read/discussion-lines.ts';
import { requireMail } from '../../archive/read/mail.ts';
import type { Context, Server } from '../context.ts';
import { sendText } from '../downloads.ts';
import { byMessageId, fileResponse, strictObject } from './route-schemas.ts';
import { DiscussionText, textParameters } from './text-schemas.ts';

const ASKING: Asking = {
  next: 'add cursor=',
  diffs: 'add diffs=true',
  history: 'ask for /series/ in place of /threads/',
};

export function textRoutes(api: Server, { store, reads }: Context): void {
  api.get(
    '/messages/:messageId/text',
    {
      schema: {
        tags: ['messages'],
        operationId: 'getMessageText',
        summary: "Get all of a mail's text, decoded",
        params: byMessageId,
        response: fileResponse('text/plain'),
      },
    },
    async ({ params }, reply) => {
      const text = await reads('mailText', { row: await requireMail(store.read, params.messageId) }, reply);
      return sendText(reply, text);
    },
  );

  const plain = fileResponse('text/plain');
  const content = { ...plain[200].content, 'application/json': { schema: DiscussionText } };
  const sharedSchema = {
    params: byMessageId,
    querystring: strictObject({
      format: Type.Optional(Type.Enum(['text', 'json'], { default: 'text' })),
      ...textParameters,
    }),
    response: { ...plain, 200: { description: 'A page of the discussion', content } },
  };
  for (const [path, scope, schema] of [
    [
      'threads',
      'thread',
      { tags: ['messages'], operationId: 'getThreadText', summary: 'Read a thread as compact text' },
    ],
    [
      'series',
      'series',
      {
        tags: ['series'],
        operationId: 'getSeriesText',
        summary: 'Read the threads of all revisions as compact text',
      },
    ],
  ] as const)
    api.get(
      `/${path}/:messageId/text`,
      { schema: { ...sharedSchema, ...schema } },
      async ({ params, query }, reply) => {
        const { format, ...page } = query;
        const options = { ...page, scope, row: await requireMail(store.read, params.messageId) };
        if (format === 'json') return reads.json('threadText', options, reply);
        const text = await reads('threadLines', { ...options, asking: ASKING }, reply);
        return sendText(reply, text);
      },
    );
}
