import Type from 'typebox';
import { requireMail } from '../../archive/read/mail.ts';
import { DRAFT_FILE } from '../../mail/reply.ts';
import type { Context, Server } from '../context.ts';
import { sendRepairedMbox } from '../downloads.ts';
import { byListAndId, findMailInList } from '../list-scope.ts';
import { siteOf } from '../origin.ts';
import { sendPage } from './send.ts';

/** public-inbox has a flat and a nested view of a thread, and links to both are common. */
const VIEWS = { '': 'mailPage', 'T/': 'threadPage', 't/': 'threadPage' } as const;

/** Two revisions to compare, each by a Message-ID in it. */
const revisions = Type.Object({ from: Type.Optional(Type.String()), to: Type.Optional(Type.String()) });

export function mailRoutes(server: Server, context: Context): void {
  const schema = { params: byListAndId };
  const find = async (params: { list: string; id: string }) => {
    const { links, row } = await findMailInList(context, params);
    return { list: links.list, row };
  };

  for (const [view, page] of Object.entries(VIEWS)) {
    server.get(`/:list/:id/${view}`, { schema }, async ({ params }, reply) =>
      sendPage(reply, await context.reads(page, await find(params), reply)),
    );
  }

  server.get(
    '/:list/:id/series/',
    { schema: { ...schema, querystring: revisions } },
    async (request, reply) => {
      const { from, to } = request.query;
      const { list, row } = await find(request.params);
      const shown = to ? await requireMail(context.store.read, to) : row;
      const options = { list, row: shown, from, ...siteOf(request, context) };
      return sendPage(reply, await context.reads('seriesPage', options, reply));
    },
  );

  server.get('/:list/:id/repair/', { schema }, async ({ params }, reply) => {
    const { html, isRepaired } = await context.reads('repairPage', await find(params), reply);
    return sendPage(reply.code(isRepaired ? 200 : 422), html);
  });

  server.get('/:list/:id/repaired.mbox', { schema }, async ({ params }, reply) => {
    const { row } = await find(params);
    return sendRepairedMbox(reply, (await context.reads('seriesRepair', { row }, reply)).mbox);
  });

  server.get(`/:list/:id/${DRAFT_FILE}`, { schema }, async ({ params }, reply) => {
    const draft = await context.reads('replyDraft', await find(params), reply);
    return reply
      .type('text/plain; charset=utf-8')
      .header('content-disposition', `attachment; filename="${DRAFT_FILE}"`)
      .send(draft);
  });
}
