import Type from 'typebox';
import { NotFound } from '../../archive/errors.ts';
import { requireMail } from '../../archive/read/mail.ts';
import { personQuery } from '../../archive/read/people.ts';
import { readManySeries } from '../../archive/read/series-record.ts';
import { ORDERS, QueryError } from '../../query/tree.ts';
import type { Context, Server } from '../context.ts';
import { ALL_LISTS, linksOf } from '../links.ts';
import { byList, isList, resolveListScope, type ListScope } from '../list-scope.ts';
import { sendMatchingFeed, sendMatchingMbox } from '../lore/search-results.ts';
import { originOf } from '../origin.ts';
import { helpPage } from './help.tsx';
import { homePage } from './home-page.tsx';
import { listPage, type SeriesView } from './list-page.tsx';
import { personPage } from './person-page.tsx';
import { badQueryPage, searchPage } from './search-page.tsx';
import { sendPage } from './send.ts';

const RESULTS_PER_PAGE = 25;
const SERIES_PER_PAGE = 50;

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

async function frontPage(
  { reads, store }: Context,
  { filter, links }: ListScope,
  view: SeriesView,
  cursor: string | undefined,
) {
  const [page, months] = await Promise.all([
    reads('search', {
      q: view === 'open' ? 'is:series is:open' : 'is:series',
      list: filter,
      limit: SERIES_PER_PAGE,
      cursor,
      snippets: false,
    }),
    reads('activity', { q: '', list: filter }),
  ]);
  const series = await readManySeries(
    store.read,
    page.items.map(({ messageId }) => messageId),
  );
  return listPage({ links, view, months, series, total: page.total, next: page.next });
}

export function listRoutes(server: Server, context: Context): void {
  const { reads } = context;
  server.get('/', async (_, reply) => sendPage(reply, homePage(await reads('lists', {}))));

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
    if (q === undefined) return sendPage(reply, await frontPage(context, scope, view, cursor));
    try {
      const page = await reads('search', {
        q,
        list: scope.filter,
        order: sort,
        limit: RESULTS_PER_PAGE,
        cursor,
      });
      return sendPage(reply, searchPage(scope.links, q, sort, page));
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
    const person = await reads('person', { email: params.email });
    const q = personQuery(person.email);
    const [months, recent] = await Promise.all([
      reads('activity', { q }),
      reads('search', { q, limit: RESULTS_PER_PAGE, snippets: false }),
    ]);
    return sendPage(reply, personPage(links, person, months, recent));
  });
}
