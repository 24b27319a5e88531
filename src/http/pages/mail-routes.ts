import type { FastifyReply } from 'fastify';
import Type from 'typebox';
import { requireMail } from '../../archive/read/mail.ts';
import { DRAFT_FILE } from '../../mail/reply.ts';
import type { Context, Server } from '../context.ts';
import { sendRepairedMbox } from '../downloads.ts';
import { byListAndId, findMailInList } from '../list-scope.ts';
import { originOf, siteOf } from '../origin.ts';
import { sendPage, type CanonicalPage } from './send.ts';
import { SIDES } from '../../archive/bases/whole-file.ts';
import { CONTEXTS } from './widening.tsx';

/** public-inbox has a flat and a nested view of a thread, and links to both are common. */
const THREAD_VIEWS = ['T/', 't/'];

const fileNumber = Type.Integer({ minimum: 1 });
const widening = Type.Object({
  file: Type.Optional(fileNumber),
  context: Type.Optional(Type.Enum([...CONTEXTS])),
});

/** Two revisions to compare, each by a Message-ID in it. */
const revisions = Type.Object({ from: Type.Optional(Type.String()), to: Type.Optional(Type.String()) });

export function mailRoutes(server: Server, context: Context): void {
  const schema = { params: byListAndId };
  const config = { shared: 'lasting', isIndexed: true } as const;
  const sendCanonical = (reply: FastifyReply, { html, canonical }: CanonicalPage) =>
    sendPage(
      reply.header('link', `<${originOf(reply.request, context)}${canonical}>; rel="canonical"`),
      html,
    );
  const find = async (params: { list: string; id: string }) => {
    const { links, row } = await findMailInList(context, params);
    return { list: links.list, row };
  };

  server.get(
    '/:list/:id/',
    { schema: { ...schema, querystring: widening }, config },
    async ({ params, query }, reply) => {
      const widened = query.file ? { file: query.file, context: query.context ?? 'all' } : undefined;
      return sendCanonical(
        reply,
        await context.reads('mailPage', { ...(await find(params)), widened }, reply),
      );
    },
  );

  const byFile = Type.Object({ ...byListAndId.properties, file: fileNumber, side: Type.Enum([...SIDES]) });
  server.get('/:list/:id/files/:file/:side', { schema: { params: byFile } }, async ({ params }, reply) => {
    const { file, side } = params;
    return sendPage(reply, await context.reads('filePage', { ...(await find(params)), file, side }, reply));
  });

  for (const view of THREAD_VIEWS) {
    server.get(`/:list/:id/${view}`, { schema, config }, async ({ params }, reply) =>
      sendCanonical(reply, await context.reads('threadPage', await find(params), reply)),
    );
  }

  server.get(
    '/:list/:id/series/',
    { schema: { ...schema, querystring: revisions }, config: { ...config, shared: 'timed' } },
    async (request, reply) => {
      const { from, to } = request.query;
      const { list, row } = await find(request.params);
      const shown = to ? await requireMail(context.store.read, to) : row;
      const options = { list, row: shown, from, ...siteOf(request, context) };
      return sendCanonical(reply, await context.reads('seriesPage', options, reply));
    },
  );

  server.get('/:list/:id/similar/', { schema }, async ({ params }, reply) =>
    sendPage(reply, await context.reads('similarPage', await find(params), reply)),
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
