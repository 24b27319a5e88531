import type { FastifyReply } from 'fastify';
import Type from 'typebox';
import { requireBundle } from '../../archive/bundles/read.ts';
import { readerOf } from '../access.ts';
import { serial } from '../api/schemas.ts';
import { sendBundleMbox } from '../bundle-download.ts';
import type { Context, Server } from '../context.ts';
import { byList, resolveListScope } from '../list-scope.ts';
import { siteOf } from '../origin.ts';
import { sendPage } from './send.ts';

export function bundlePageRoutes(server: Server, context: Context): void {
  const options = { schema: { params: Type.Object({ ...byList.properties, bundle: serial }) } };
  const find = async (reply: FastifyReply, { list, bundle }: { list: string; bundle: number }) => {
    await resolveListScope(context, list);
    return requireBundle(context.store.read, { id: bundle }, await readerOf(reply, context));
  };

  server.get('/:list/_/bundles', { schema: { params: byList } }, async (request, reply) => {
    const { links } = await resolveListScope(context, request.params.list);
    const reader = await readerOf(reply, context);
    return sendPage(reply, await context.reads('bundlesPage', { list: links.list, reader }, reply));
  });

  const querystring = Type.Object({ page: Type.Optional(Type.Integer({ minimum: 1 })) });
  server.get(
    '/:list/_/bundles/:bundle',
    { schema: { ...options.schema, querystring } },
    async (request, reply) => {
      const row = await find(reply, request.params);
      const page = { row, site: siteOf(request, context), page: request.query.page ?? 1 };
      return sendPage(reply, await context.reads('bundlePage', page, reply));
    },
  );

  server.get('/:list/_/bundles/:bundle/bundle.mbox', options, async (request, reply) =>
    sendBundleMbox(reply, context, await find(reply, request.params)),
  );
}
