import Type from 'typebox';
import { requireMail } from '../../archive/read/mail.ts';
import { readThreadIds } from '../../archive/read/thread.ts';
import { admit } from '../admission.ts';
import type { Context, Server } from '../context.ts';
import {
  MboxQuery,
  sendGzippedMbox,
  sendListMbox,
  sendRaw,
  sendSeriesMbox,
  toMboxOptions,
} from '../downloads.ts';
import { ALL_LISTS, linksOf } from '../links.ts';
import { byList, byListAndId, findMailInList, isList, resolveListScope } from '../list-scope.ts';
import { archiveUrlOf, originOf } from '../origin.ts';
import { ATOM_TYPE } from './atom.ts';
import { sendMatchingFeed, sendMatchingMbox } from './search-results.ts';

/** The routes of public-inbox that b4, lei and feed readers use. */
export function loreRoutes(server: Server, context: Context): void {
  const db = context.store.read;
  const listOptions = { schema: { params: byList } };
  const mailOptions = { schema: { params: byListAndId } };
  const config = { shared: 'lasting' } as const;
  const findRow = async (params: { list: string; id: string }) => (await findMailInList(context, params)).row;

  // Clients post an empty body or "x=m", with any content type. Only the query string matters.
  server.removeAllContentTypeParsers();
  server.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, _body, done) => done(null));
  const querystring = Type.Object({ q: Type.Optional(Type.String()), t: Type.Optional(Type.String()) });
  server.post(
    '/:list/',
    { schema: { params: byList, querystring }, config: { scope: 'read' } },
    async ({ params, query }, reply) =>
      sendMatchingMbox(reply, context, await resolveListScope(context, params.list), query),
  );

  server.get('/:list/new.atom', { ...listOptions, config }, async (request, reply) =>
    sendMatchingFeed(request, reply, context, await resolveListScope(context, request.params.list), ''),
  );
  server.get('/:list/all.mbox.gz', listOptions, async ({ params, method }, reply) => {
    const { filter } = await resolveListScope(context, params.list);
    // The first read comes when the download has begun, which is too late to refuse it.
    if (method !== 'HEAD') admit(reply, 'listMboxes');
    return sendListMbox(reply, context.reads, filter);
  });
  server.get('/:list/:id/t.atom', { ...mailOptions, config }, async (request, reply) => {
    const { params } = request;
    const thread = {
      row: await findRow(params),
      list: params.list,
      archiveUrl: archiveUrlOf(request, context),
    };
    const feed = await context.reads('threadFeed', thread, reply);
    return reply.type(ATOM_TYPE).send(feed);
  });
  server.get('/:list/:id/raw', { ...mailOptions, config }, async ({ params }, reply) =>
    sendRaw(reply, db, await findRow(params)),
  );
  server.get(
    '/:list/:id/series.mbox',
    { schema: { ...mailOptions.schema, querystring: MboxQuery } },
    async (request, reply) =>
      sendSeriesMbox(reply, context.reads, {
        row: await findRow(request.params),
        ...toMboxOptions(request.query, archiveUrlOf(request, context)),
      }),
  );
  server.get('/:list/:id/t.mbox.gz', mailOptions, async ({ params }, reply) =>
    sendGzippedMbox(reply, context.reads, await readThreadIds(db, await findRow(params)), 'thread.mbox.gz'),
  );

  server.get('/:list/:id', mailOptions, async (request, reply) => {
    const { message_id } = await findRow(request.params);
    return reply.redirect(originOf(request, context) + linksOf(request.params.list).mail(message_id));
  });
  for (const view of ['T', 't', 'series']) {
    server.get(`/:list/:id/${view}`, mailOptions, async (request, reply) => {
      const page = linksOf(request.params.list).mail((await findRow(request.params)).message_id);
      return reply.redirect(`${originOf(request, context)}${page}${view}/`);
    });
  }
  server.get('/:list', listOptions, async (request, reply) => {
    const { list: name } = request.params;
    const query = request.url.includes('?') ? request.url.slice(request.url.indexOf('?')) : '';
    const path = (await isList(context, name))
      ? linksOf(name).root + query
      : linksOf(ALL_LISTS).mail((await requireMail(db, name)).message_id);
    return reply.redirect(originOf(request, context) + path);
  });
}
