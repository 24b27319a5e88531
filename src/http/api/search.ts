import Type from 'typebox';
import { findAddresses, PERSON_ROLES, personQuery, type PersonRole } from '../../archive/read/people.ts';
import { ORDERS } from '../../query/tree.ts';
import type { Context, Server } from '../context.ts';
import { ALL_LISTS } from '../links.ts';
import { resolveListScope } from '../list-scope.ts';
import {
  DEFAULT_PAGE_SIZE,
  filterParameters,
  okResponse,
  pageParameters,
  strictObject,
} from './route-schemas.ts';
import {
  Activity,
  DiscussionResults,
  Lists,
  PersonWithAddresses,
  ReviewActivity,
  SearchResults,
} from './search-schemas.ts';

export function searchRoutes(api: Server, context: Context): void {
  const { reads } = context;
  const filterOf = async (list = ALL_LISTS) => (await resolveListScope(context, list)).filter;
  const tags = ['search'];

  const searchParameters = strictObject({
    ...filterParameters,
    ...pageParameters,
    sort: Type.Optional(Type.Enum([...ORDERS])),
    snippets: Type.Optional(Type.Boolean({ default: true })),
  });
  api.get(
    '/search',
    {
      schema: {
        tags,
        operationId: 'searchMessages',
        summary: 'Search mail',
        querystring: searchParameters,
        response: okResponse(SearchResults),
      },
    },
    async ({ query }, reply) => {
      const { q = '', limit = DEFAULT_PAGE_SIZE, cursor, sort, snippets } = query;
      return reads.json(
        'search',
        { q, limit, cursor, order: sort, snippets, list: await filterOf(query.list) },
        reply,
      );
    },
  );

  api.get(
    '/discussions',
    {
      schema: {
        tags,
        operationId: 'searchDiscussions',
        summary: 'Find the discussions that best match some words, or list the latest',
        querystring: strictObject({ ...filterParameters, ...pageParameters }),
        response: okResponse(DiscussionResults),
      },
    },
    async ({ query: { q = '', limit = DEFAULT_PAGE_SIZE, cursor, list } }, reply) =>
      reads.json('discussions', { q, limit, cursor, list: await filterOf(list) }, reply),
  );

  api.get(
    '/lists',
    {
      schema: {
        tags,
        operationId: 'listMailingLists',
        summary: 'List the mailing lists',
        response: okResponse(Lists),
      },
    },
    async (_, reply) => ({
      items: await reads('lists', { isPrivate: context.settings.isPrivate }, reply),
    }),
  );

  api.get(
    '/activity',
    {
      schema: {
        tags,
        operationId: 'getActivity',
        summary: 'Count matching mail by month',
        querystring: strictObject(filterParameters),
        response: okResponse(Activity),
      },
    },
    async ({ query }, reply) => ({
      items: await reads('activity', { q: query.q ?? '', list: await filterOf(query.list) }, reply),
    }),
  );

  api.get(
    '/activity/reviews',
    {
      schema: {
        tags,
        operationId: 'getReviewActivity',
        summary: "Get the times to review and to landing, the queue's size and the load of reviewers",
        querystring: strictObject(filterParameters),
        response: okResponse(ReviewActivity),
      },
    },
    async ({ query }, reply) =>
      reads('reviewActivity', { q: query.q ?? '', list: await filterOf(query.list) }, reply),
  );

  const byEmail = { email: Type.String() };
  api.get(
    '/people/:email',
    {
      schema: {
        tags: ['people'],
        operationId: 'getPerson',
        summary: "Count a person's mail, patches and reviews",
        params: Type.Object(byEmail),
        response: okResponse(PersonWithAddresses),
      },
    },
    ({ params }, reply) => reads('person', { email: params.email }, reply),
  );

  const byRole = Type.Object({ ...byEmail, role: Type.Enum(Object.keys(PERSON_ROLES)) });
  api.get(
    '/people/:email/:role',
    {
      schema: {
        tags: ['people'],
        operationId: 'listPersonPatches',
        summary: 'List the patches in which a person has a role',
        params: byRole,
        querystring: strictObject(pageParameters),
        response: okResponse(SearchResults),
      },
    },
    async ({ params, query }, reply) =>
      reads.json(
        'search',
        {
          q: personQuery(await findAddresses(context.store, params.email), params.role as PersonRole),
          limit: query.limit ?? DEFAULT_PAGE_SIZE,
          cursor: query.cursor,
        },
        reply,
      ),
  );
}
