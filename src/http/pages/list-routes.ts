import Type from 'typebox';
import { NotFound } from '../../archive/errors.ts';
import { requireMail } from '../../archive/read/mail.ts';
import { findPastedMail } from '../../archive/search/hints.ts';
import { findSamplePatch } from '../../archive/search/sample.ts';
import { ORDERS, QueryError } from '../../query/tree.ts';
import type { Context, Server } from '../context.ts';
import { ALL_LISTS, linksOf } from '../links.ts';
import { byList, isList, resolveListScope, scopeOf } from '../list-scope.ts';
import { sendMatchingFeed, sendMatchingMbox } from '../lore/search-results.ts';
import { originOf } from '../origin.ts';
import { CONTROLS, joinControls } from './controls.ts';
import { helpPage } from './help.tsx';
import { homePage } from './home-page.tsx';
import { LIST_VIEWS, QUEUE_PARTS, type ListView } from './list-page.tsx';
import { badQueryPage } from './search-page.tsx';
import { sendPage } from './send.ts';
import { signInLink } from './triage/viewer.ts';

/** No queue has this many pages. */
const MAX_PAGE = 100_000;
/** A query narrows these views. With any other, it is a search. */
const QUEUE_VIEWS: (ListView | undefined)[] = ['queue', ...QUEUE_PARTS];

const optionalText = Type.Optional(Type.String());
const ListQuery = Type.Object({
  q: optionalText,
  cursor: optionalText,
  sort: Type.Optional(Type.Enum([...ORDERS])),
  view: Type.Optional(Type.Enum([...LIST_VIEWS])),
  page: Type.Optional(Type.Integer({ minimum: 1, maximum: MAX_PAGE })),
  count: Type.Optional(Type.Literal('all')),
  // The fields of the filter form.
  person: optionalText,
  path: optionalText,
  after: optionalText,
  before: optionalText,
  state: optionalText,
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
    const scope = scopeOf(list);
    const isFiltered = CONTROLS.some((control) => control in request.query);
    const { q = isFiltered ? '' : undefined, cursor, sort = 'date', view, page, count, x } = request.query;
    if (x === 'm') return sendMatchingMbox(reply, context, scope, request.query);
    if (x === 'A') return sendMatchingFeed(request, reply, context, scope, q ?? '');
    const start = QUEUE_VIEWS.includes(view) ? { cursor: undefined, place: cursor, page } : { cursor };
    const listing = { list, view: view ?? 'queue', ...start };
    if (q === undefined) return sendPage(reply, await reads('listPage', listing, reply));
    const pasted = isFiltered ? undefined : await findPastedMail(context.store.read, q);
    if (pasted) return reply.redirect(scope.links.mail(pasted));
    try {
      if (isFiltered) return reply.redirect(scope.links.search({ q: joinControls(q, request.query), sort }));
      if (QUEUE_VIEWS.includes(view))
        return sendPage(reply, await reads('listPage', { ...listing, q }, reply));
      const search = { list, q, order: sort, cursor, countsAll: count === 'all' };
      return sendPage(reply, await reads('searchPage', search, reply));
    } catch (error) {
      if (!(error instanceof QueryError)) throw error;
      return sendPage(reply.code(400), badQueryPage(scope.links, q, error));
    }
  });

  server.get('/:list/_/help', { schema: { params: byList } }, async (request, reply) => {
    const { links, filter } = await resolveListScope(context, request.params.list);
    const sample = await findSamplePatch(context.store, filter);
    return sendPage(reply, helpPage(links, originOf(request, context), sample));
  });

  server.get('/:list/_/mine', { schema: { params: byList } }, async ({ params, viewer }, reply) => {
    const { links } = await resolveListScope(context, params.list);
    if (!viewer) return reply.redirect(signInLink(links.mine));
    return sendPage(
      reply,
      await reads('minePage', { list: links.list, name: viewer.name, email: viewer.email }, reply),
    );
  });

  const byEmail = Type.Object({ ...byList.properties, email: Type.String() });
  server.get('/:list/_/people/:email', { schema: { params: byEmail } }, async ({ params }, reply) => {
    const { links } = await resolveListScope(context, params.list);
    return sendPage(reply, await reads('personPage', { list: links.list, email: params.email }, reply));
  });
}
