import { compareSeries } from '../../archive/compare-series.ts';
import { findMessage, readAnalysis } from '../../archive/read-mail.ts';
import { readRevisions, readSeries } from '../../archive/series-record.ts';
import { loadStandings } from '../../archive/standing.ts';
import { readThread } from '../../archive/thread.ts';
import { readDecisions } from '../../archive/tracking.ts';
import { toRecord } from '../../patch/record.ts';
import type { Context, Server } from '../context.ts';
import { originOf } from '../links.ts';
import { byListAndId, findInScope } from '../scope.ts';
import { mailPage } from './mail-page.tsx';
import { sendPage } from './send.ts';
import { seriesPage } from './series-page.tsx';
import { MAILS_PER_PAGE, threadPage } from './thread-page.tsx';

export function mailRoutes(server: Server, context: Context): void {
  const db = context.store.read;
  const onMail = { schema: { params: byListAndId } };

  server.get('/:list/:id/', onMail, async ({ params }, reply) => {
    const { links, row } = await findInScope(context, params);
    const analysis = await readAnalysis(db, row.id);
    const record = { ...toRecord(analysis), ...(await loadStandings(db, [row]))(row) };
    const series = row.series === null ? null : await readSeries(db, row);
    const [thread, decisions] = [await readThread(db, row), await readDecisions(db, row)];
    return sendPage(reply, mailPage({ links, record, analysis, series, thread, decisions }));
  });

  // public-inbox has a flat and a nested view, and links to both are common.
  for (const view of ['T', 't']) {
    server.get(`/:list/:id/${view}/`, onMail, async ({ params }, reply) => {
      const { links, row } = await findInScope(context, params);
      const entries = await readThread(db, row);
      const at = entries.findIndex(({ id }) => id === row.id);
      const first = at - (at % MAILS_PER_PAGE);
      const analyses = await Promise.all(
        entries.slice(first, first + MAILS_PER_PAGE).map(({ id }) => readAnalysis(db, id)),
      );
      return sendPage(reply, threadPage({ links, entries, current: row.message_id, first, analyses }));
    });
  }

  server.get('/:list/:id/series/', onMail, async (request, reply) => {
    const { links, row } = await findInScope(context, request.params);
    const series = await readSeries(db, row);
    const revisions = await readRevisions(db, row.series ?? row.id);
    const changes =
      series.previous === null ? [] : await compareSeries(db, await findMessage(db, series.previous), row);
    const cover = series.cover && (await readAnalysis(db, row.series ?? row.id));
    return sendPage(
      reply,
      seriesPage({ links, origin: originOf(request, context), series, revisions, changes, cover }),
    );
  });
}
