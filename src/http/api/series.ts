import Type from 'typebox';
import { NotFound } from '../../archive/errors.ts';
import { requireMail } from '../../archive/read/mail.ts';
import { readManySeries, readRevisions, readSeries } from '../../archive/read/series-record.ts';
import type { Context, Server } from '../context.ts';
import { sendSeriesMbox } from '../downloads.ts';
import { ALL_LISTS } from '../links.ts';
import { resolveListScope } from '../list-scope.ts';
import {
  okResponse,
  byMessageId,
  strictObject,
  Comparison,
  DEFAULT_PAGE_SIZE,
  fileResponse,
  filterParameters,
  pageParameters,
  Series,
  SeriesPage,
} from './schemas.ts';

export function seriesRoutes(api: Server, context: Context): void {
  const db = context.store.read;
  const sharedSchema = { tags: ['series'], params: byMessageId };

  api.get(
    '/series',
    {
      schema: {
        tags: sharedSchema.tags,
        operationId: 'searchSeries',
        summary: 'List the series that have a matching mail',
        querystring: strictObject({ ...filterParameters, ...pageParameters }),
        response: okResponse(SeriesPage),
      },
    },
    async ({ query }) => {
      const { filter } = await resolveListScope(context, query.list ?? ALL_LISTS);
      const page = await context.reads('search', {
        q: query.q ?? '',
        list: filter,
        limit: query.limit ?? DEFAULT_PAGE_SIZE,
        cursor: query.cursor,
        snippets: false,
        bySeries: true,
      });
      return {
        ...page,
        items: await readManySeries(
          db,
          page.items.map(({ messageId }) => messageId),
        ),
      };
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
    async ({ params }) => {
      const row = await requireMail(db, params.messageId);
      return { ...(await readSeries(db, row)), revisions: await readRevisions(db, row.series ?? row.id) };
    },
  );

  api.get(
    '/series/:messageId/mbox',
    {
      schema: {
        ...sharedSchema,
        operationId: 'getSeriesMbox',
        summary: 'Download a series with its review trailers, for git am',
        response: fileResponse('application/mbox'),
      },
    },
    async ({ params }, reply) => sendSeriesMbox(reply, db, await requireMail(db, params.messageId)),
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
    async ({ params, query }) => {
      const row = await requireMail(db, params.messageId);
      const series = await readSeries(db, row);
      const from = query.from ?? series.previous;
      if (from === null)
        throw new NotFound(`the series <${series.key}> has no earlier revision; name one with ?from=`);
      return {
        from,
        to: series.key,
        items: await context.reads('compare', { from: await requireMail(db, from), to: row }),
      };
    },
  );
}
