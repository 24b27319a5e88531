import Type from 'typebox';
import { NotFound } from '../../archive/errors.ts';
import { requireMail } from '../../archive/read/mail.ts';
import { ORDERS, QueryError } from '../../query/tree.ts';
import type { Context, Server } from '../context.ts';
import { ALL_LISTS, linksOf } from '../links.ts';
import { byList, isList, resolveListScope } from '../list-scope.ts';
import { sendMatchingFeed, sendMatchingMbox } from '../lore/search-results.ts';
import { originOf } from '../origin.ts';
import { helpPage } from './help.tsx';
import { homePage } from './home-page.tsx';
import { badQueryPage } from './search-page.tsx';
import { sendPage } from './send.ts';

const optionalText = Type.Optional(Type.String());
const ListQuery = Type.Object({
  q: optionalText,
  cursor: optionalText,
  sort: Type.Optional(Type.Enum([...ORDERS])),
  view: Type.Optional(Type.Enum(['open', 'all'])),
  // These two are public-inbox's: x=m asks for an mbox, x=A for a feed, and t=1 for whole threads.
  x: optionalText,
  t: optionalText,
});

export function listRoutes(server: Server, context: Context): void {
  const { reads } = context;
  server.get('/', async (_, reply) => sendPage(reply, homePage(await reads('lists', {}, reply))));

  server.get('/:list/', { schema: { params: byList, querystring: ListQuery } }, async (request, reply) => {
    const { list } = request.params;
    if (!(await isList(context, list))) {
      const row = await requireMail(context.store.read, list).catch(() => null);
      if (!row) throw new NotFound(`the archive has no list or Message-ID "${list}"`);
      return reply.redirect(originOf(request, context) + linksOf(ALL_LISTS).mail(row.message_id));
    }
    const scope = await resolveListScope(context, list);
    const { q, cursor, sort = 'date', view = 'open', x } = request.query;
    if (x === 'm') return sendMatchingMbox(reply, context, scope, request.query);
    if (x === 'A') return sendMatchingFeed(request, reply, context, scope, q ?? '');
    if (q === undefined) return sendPage(reply, await reads('listPage', { list, view, cursor }, reply));
    try {
      return sendPage(reply, await reads('searchPage', { list, q, order: sort, cursor }, reply));
    } catch (error) {
      if (!(error instanceof QueryError)) throw error;
      return sendPage(reply.code(400), badQueryPage(scope.links, q, error));
    }
  });

  server.get('/:list/_/help', { schema: { params: byList } }, async (request, reply) =>
    sendPage(
      reply,
      helpPage((await resolveListScope(context, request.params.list)).links, originOf(request, context)),
    ),
  );

  const byEmail = Type.Object({ ...byList.properties, email: Type.String() });
  server.get('/:list/_/people/:email', { schema: { params: byEmail } }, async ({ params }, reply) => {
    const { links } = await resolveListScope(context, params.list);
    return sendPage(reply, await reads('personPage', { list: links.list, email: params.email }, reply));
  });
}
