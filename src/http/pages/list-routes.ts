import Type from 'typebox';
import { NotFound } from '../../archive/errors.ts';
import { requireMail } from '../../archive/read/mail.ts';
import { findPastedMail } from '../../archive/search/hints.ts';
import { TURNS } from '../../archive/search/queue-overview.ts';
import { findSamplePatch } from '../../archive/search/sample.ts';
import { isPlainQuery } from '../../query/ranked-query.ts';
import { ORDERS, QueryError } from '../../query/tree.ts';
import type { Context, Server } from '../context.ts';
import { ALL_LISTS, linksOf } from '../links.ts';
import { byList, isList, resolveListScope, scopeOf } from '../list-scope.ts';
import { sendMatchingFeed, sendMatchingMbox } from '../lore/search-results.ts';
import { originOf } from '../origin.ts';
import { applyControls, CONTROLS } from './controls.ts';
import type { SearchView } from './filter-controls.tsx';
import { helpPage } from './help.tsx';
import { homePage } from './home-page.tsx';
import { LIST_VIEWS, QUEUE_PARTS, type ListView } from './list-page.tsx';
import { badQueryPage } from './search-page.tsx';
import { sendPage } from './send.ts';
import { signInLink } from './triage/viewer.ts';
import { asksWhy } from '../../archive/why/locate.ts';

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
  turn: Type.Optional(Type.Enum([...TURNS])),
  page: Type.Optional(Type.Integer({ minimum: 1, maximum: MAX_PAGE })),
  count: Type.Optional(Type.Literal('all')),
  // The filters, and the query that they were shown for.
  shown: optionalText,
  role: optionalText,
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
  const config = { shared: 'timed', isIndexed: true } as const;
  server.get('/', { config }, async (_, reply) =>
    sendPage(reply, homePage(await reads('lists', { isPrivate: context.settings.isPrivate }, reply))),
  );

  const schema = { params: byList, querystring: ListQuery };
  server.get('/:list/', { schema, config }, async (request, reply) => {
    const { list } = request.params;
    if (!(await isList(context, list))) {
      if (await isList(context, list.toLowerCase()))
        return reply.redirect(linksOf(list.toLowerCase()).root + request.url.replace(/^[^?]*/, ''));
      const row = await requireMail(context.store.read, list).catch(() => null);
      if (!row) throw new NotFound(`the archive has no list or Message-ID "${list}"`);
      return reply.redirect(originOf(request, context) + linksOf(ALL_LISTS).mail(row.message_id));
    }
    const scope = scopeOf(list);
    const { q, shown = '', cursor, sort, view, turn, page, count, x } = request.query;
    if (x === 'm') return sendMatchingMbox(reply, context, scope, request.query);
    if (x === 'A') return sendMatchingFeed(request, reply, context, scope, q ?? '');
    const chosen: SearchView = view === 'discussions' ? { view } : sort ? { sort } : {};
    if (CONTROLS.some((control) => control in request.query)) {
      const filtered = applyControls(q ?? '', shown, request.query);
      // Only new words in the box are a new search, for which the query chooses the view.
      const isNewSearch = 'shown' in request.query && filtered === q?.trim() && filtered !== shown.trim();
      return reply.redirect(scope.links.search({ q: filtered, ...(!isNewSearch && chosen) }));
    }
    const start = QUEUE_VIEWS.includes(view) ? { cursor: undefined, place: cursor, page } : { cursor };
    const pasted = q && (await findPastedMail(context.store.read, q));
    if (pasted) return reply.redirect(scope.links.mail(pasted));
    if (q && !view && !sort && (await asksWhy(context.store.read, scope.filter, q)))
      return reply.redirect(scope.links.why(q.trim()));
    function render(): Promise<string> {
      if (view === 'discussions' || (q && !view && !sort && !count && isPlainQuery(q, Date.now())))
        return reads('discussionsPage', { list, q: q ?? '', cursor }, reply);
      if (q === undefined || QUEUE_VIEWS.includes(view))
        return reads(
          'listPage',
          {
            list,
            view: view ?? 'queue',
            ...start,
            ...(q !== undefined && { q }),
            // The charts read every series, so they take their turn among the searches.
            ...(view === 'activity' && { q: '' }),
            ...(view === 'silent' && { turn }),
          },
          reply,
        );
      return reads(
        'searchPage',
        { list, q, order: sort ?? 'date', cursor, countsAll: count === 'all' },
        reply,
      );
    }
    try {
      return sendPage(reply, await render());
    } catch (error) {
      if (!(error instanceof QueryError)) throw error;
      return sendPage(reply.code(400), badQueryPage(scope.links, q ?? '', error, chosen));
    }
  });

  server.get('/:list/_/help', { schema: { params: byList } }, async (request, reply) => {
    const { links, filter } = await resolveListScope(context, request.params.list);
    const sample = await findSamplePatch(context.store, filter);
    return sendPage(reply, helpPage(links, originOf(request, context), sample));
  });

  const WhyQuery = Type.Object({ about: Type.Optional(Type.String()), cursor: optionalText });
  server.get(
    '/:list/_/why',
    { schema: { params: byList, querystring: WhyQuery } },
    async ({ params, query }, reply) => {
      const { links } = await resolveListScope(context, params.list);
      return sendPage(
        reply,
        await reads('whyPage', { list: links.list, about: query.about ?? '', cursor: query.cursor }, reply),
      );
    },
  );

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
