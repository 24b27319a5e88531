// These pages parse mail, which can take long, so they are rendered in other processes (see ../reads.ts).
import { readEdits } from '../../archive/landing/edits.ts';
import { repairPatch } from '../../archive/landing/repair.ts';
import { hasRepository } from '../../archive/landing/repositories.ts';
import { compareSeries } from '../../archive/read/compare-series.ts';
import { loadMailStatuses } from '../../archive/read/mail-status.ts';
import { requireMail, readAnalysis } from '../../archive/read/mail.ts';
import { toArchiveRecord } from '../../archive/read/records.ts';
import { readRevisions, readSeries } from '../../archive/read/series-record.ts';
import { readThread } from '../../archive/read/thread.ts';
import { readDecisions } from '../../archive/tracking/decisions.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import type { MessageRow } from '../../store/schema.ts';
import { linksOf } from '../links.ts';
import { repairPage } from './landing.tsx';
import { mailPage } from './mail-page.tsx';
import { toHtml } from './send.ts';
import { seriesPage } from './series-page.tsx';
import { MAILS_PER_PAGE, threadPage } from './thread-page.tsx';

export interface PageRequest {
  list: string;
  origin: string;
  row: MessageRow;
}

async function renderMail({ read: db }: Store, { list, row }: PageRequest): Promise<string> {
  const analysis = await readAnalysis(db, row.id);
  const record = toArchiveRecord(analysis, row, (await loadMailStatuses(db, [row]))(row));
  const series = row.series === null ? null : await readSeries(db, row);
  const [thread, decisions] = [await readThread(db, row), await readDecisions(db, row)];
  const edits = await readEdits(db, row);
  const canRepair = await hasRepository(db, record.lists);
  return toHtml(
    mailPage({ links: linksOf(list), record, analysis, series, thread, decisions, edits, canRepair }),
  );
}

async function renderRepair(store: Store, { list, row }: PageRequest): Promise<string> {
  const { subject } = await readAnalysis(store.read, row.id);
  return toHtml(repairPage(linksOf(list), subject.title, await repairPatch(store, { row })));
}

async function renderThread({ read: db }: Store, { list, row }: PageRequest): Promise<string> {
  const entries = await readThread(db, row);
  const at = entries.findIndex(({ id }) => id === row.id);
  const first = at - (at % MAILS_PER_PAGE);
  const analyses = await Promise.all(
    entries.slice(first, first + MAILS_PER_PAGE).map(({ id }) => readAnalysis(db, id)),
  );
  return toHtml(threadPage({ links: linksOf(list), entries, current: row.message_id, first, analyses }));
}

async function renderSeries({ read: db }: Store, { list, origin, row }: PageRequest): Promise<string> {
  const series = await readSeries(db, row);
  const revisions = await readRevisions(db, row.series ?? row.id);
  const changes =
    series.previous === null ? [] : await compareSeries(db, await requireMail(db, series.previous), row);
  const cover = series.cover && (await readAnalysis(db, row.series ?? row.id));
  return toHtml(seriesPage({ links: linksOf(list), origin, series, revisions, changes, cover }));
}

export const MAIL_PAGES = {
  mailPage: renderMail,
  repairPage: renderRepair,
  threadPage: renderThread,
  seriesPage: renderSeries,
};
