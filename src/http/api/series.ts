import type { FastifyReply } from 'fastify';
import Type from 'typebox';
import { requireMail } from '../../archive/read/mail.ts';
import type { Context, Server } from '../context.ts';
import { MboxQuery, sendSeriesMbox, toMboxOptions } from '../downloads.ts';
import { ALL_LISTS } from '../links.ts';
import { resolveListScope } from '../list-scope.ts';
import {
  okResponse,
  byMessageId,
  strictObject,
  DEFAULT_PAGE_SIZE,
  fileResponse,
  filterParameters,
  pageParameters,
} from './route-schemas.ts';
import { SeriesRemarks } from './remark-schemas.ts';
import { QueueResults, SeriesResults } from './search-schemas.ts';
import { Comparison, Series } from './series-schemas.ts';
import { archiveUrlOf } from '../origin.ts';
import { touching } from '../../query/in-flight.ts';

export function seriesRoutes(api: Server, context: Context): void {
  const { reads } = context;
  const db = context.store.read;
  const at = ({ request }: FastifyReply) => ({ archiveUrl: archiveUrlOf(request, context) });
  const sharedSchema = { tags: ['series'], params: byMessageId };

  api.get(
    '/series',
    {
      schema: {
        tags: sharedSchema.tags,
        operationId: 'searchSeries',
        summary: 'List the series that have a matching mail',
        querystring: strictObject({ ...filterParameters, ...pageParameters }),
        response: okResponse(SeriesResults),
      },
    },
    async ({ query }, reply) => {
      const { filter } = await resolveListScope(context, query.list ?? ALL_LISTS);
      const { q = '', limit = DEFAULT_PAGE_SIZE, cursor } = query;
      return reads.json('searchSeries', { q, list: filter, limit, cursor, ...at(reply) }, reply);
    },
  );

  api.get(
    '/queue',
    {
      schema: {
        tags: sharedSchema.tags,
        operationId: 'getQueue',
        summary: 'List the open series, the one that has waited longest first',
        querystring: strictObject({
          ...filterParameters,
          path: Type.Optional(Type.String({ description: 'Only what changes this file or folder' })),
          function: Type.Optional(Type.String({ description: 'Only what changes or calls this function' })),
          ...pageParameters,
        }),
        response: okResponse(QueueResults),
      },
    },
    async ({ query }, reply) => {
      const { filter } = await resolveListScope(context, query.list ?? ALL_LISTS);
      const { q = '', limit = DEFAULT_PAGE_SIZE, cursor } = query;
      return reads.json(
        'queue',
        { q: touching(q, query), list: filter, limit, after: cursor, ...at(reply) },
        reply,
      );
    },
  );

  api.get(
    '/series/:messageId',
    {
      schema: {
        ...sharedSchema,
        operationId: 'getSeries',
        summary: 'Get the series of a patch or cover letter, with its revisions',
        response: okResponse(Series),
      },
    },
    async ({ params }, reply) =>
      reads.json('series', { row: await requireMail(db, params.messageId), ...at(reply) }, reply),
  );

  api.get(
    '/series/:messageId/mbox',
    {
      schema: {
        ...sharedSchema,
        querystring: Type.Object({
          tags: Type.Optional(
            Type.Enum(['all'], {
              description: "Also add the trailers that a reply gave in someone else's name",
            }),
          ),
          ...MboxQuery.properties,
        }),
        operationId: 'getSeriesMbox',
        summary: 'Download a series with its review trailers, for git am',
        response: fileResponse('application/mbox'),
      },
    },
    async ({ params, query }, reply) =>
      sendSeriesMbox(reply, reads, {
        row: await requireMail(db, params.messageId),
        allTags: query.tags === 'all',
        ...toMboxOptions(query, at(reply).archiveUrl),
      }),
  );

  api.get(
    '/series/:messageId/remarks',
    {
      schema: {
        ...sharedSchema,
        operationId: 'getSeriesRemarks',
        summary:
          "Get the reviewers' remarks on a series and its earlier revisions, each as open, answered or changed",
        response: okResponse(SeriesRemarks),
      },
    },
    async ({ params }, reply) =>
      reads.json('seriesRemarks', { row: await requireMail(db, params.messageId) }, reply),
  );

  const querystring = strictObject({
    from: Type.Optional(
      Type.String({ description: 'A Message-ID in the earlier series; the previous revision by default' }),
    ),
  });
  api.get(
    '/series/:messageId/diff',
    {
      schema: {
        ...sharedSchema,
        querystring,
        operationId: 'compareSeries',
        summary: 'Compare a series with another revision',
        response: okResponse(Comparison),
      },
    },
    async ({ params, query }, reply) =>
      reads.json('compare', { row: await requireMail(db, params.messageId), from: query.from }, reply),
  );
}
