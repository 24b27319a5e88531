import { readSeriesWithBase } from '../../archive/bases/on-demand.ts';
import { compareSeries } from '../../archive/read/compare-series.ts';
import { readAnalysis, requireMail } from '../../archive/read/mail.ts';
import { loadProjectNames } from '../../archive/read/projects.ts';
import { RemarkReader } from '../../archive/read/remarks.ts';
import { readReviewers } from '../../archive/read/reviewers.ts';
import { loadSeriesMails } from '../../archive/read/series-mbox.ts';
import { readRevisions, readSeries } from '../../archive/read/series-record.ts';
import { readSeriesRemarks } from '../../archive/read/series-remarks.ts';
import { isCurrentPatch } from '../../archive/settle/current-patch.ts';
import { readHistory } from '../../archive/tracking/history.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { linksOf } from '../links.ts';
import type { Site } from '../origin.ts';
import { readApplying } from './read-applying.ts';
import { toCanonicalPage, type CanonicalPage } from './send.ts';
import { seriesPage } from './series-page.tsx';
import { withCommitUrls } from './commit-id.tsx';
import { readSuggested } from './suggested-reviewers.tsx';

async function compareWith(db: Database, from: string, row: MessageRow) {
  const earlier = await requireMail(db, from);
  const { key } = await readSeries(db, earlier);
  return { from: key, changes: await compareSeries(db, earlier, row, new RemarkReader(db)) };
}

async function renderSeries(
  store: Store,
  { list, row, from, ...site }: Site & { list: string; row: MessageRow; from?: string },
): Promise<CanonicalPage> {
  const db = store.read;
  const series = await readSeriesWithBase(store, row);
  const patches = (await loadSeriesMails(db, row)).filter(isCurrentPatch).map((patch) => patch.row);
  const earlier = from || series.previous;
  const applying = await readApplying(store, row, series, site);
  const lists = (series.cover ?? series.patches[0])?.lists ?? [];
  return toCanonicalPage(
    withCommitUrls(
      applying.commitUrls,
      seriesPage({
        links: linksOf(list),
        series,
        revisions: await readRevisions(db, row.series ?? row.id),
        comparison: earlier === null ? null : await compareWith(db, earlier, row),
        remarks: await readSeriesRemarks(db, row),
        reviewers: await readReviewers(db, patches),
        suggested: await readSuggested(store, row),
        history: await readHistory(db, row, true),
        projects: await loadProjectNames(db, lists),
        applying,
        cover: series.cover && (await readAnalysis(db, row.series ?? row.id)),
      }),
    ),
    linksOf(lists[0] ?? list).series(series.key),
  );
}

export const SERIES_PAGES = {
  seriesPage: renderSeries,
  seriesRemarks: ({ read: db }: Store, { row }: { row: MessageRow }) => readSeriesRemarks(db, row),
};
