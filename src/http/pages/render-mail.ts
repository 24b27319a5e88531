// These pages parse mail, which can take long, so they are rendered in other processes (see ../reads.ts).
import { Unprocessable } from '../../archive/errors.ts';
import { readEdits } from '../../archive/repositories/edits.ts';
import { repairPatch } from '../../archive/repair/repair.ts';
import { hasRepository } from '../../archive/repositories/repositories.ts';
import { readAnalysis } from '../../archive/read/mail.ts';
import { readRecord } from '../../archive/read/records.ts';
import { readRemarksOn, RemarkReader } from '../../archive/read/remarks.ts';
import { readRevisions, readSeries } from '../../archive/read/series-record.ts';
import { readThread } from '../../archive/read/thread.ts';
import { readHistory } from '../../archive/tracking/history.ts';
import { replyDraft } from '../../mail/reply.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import type { MessageRow } from '../../store/schema.ts';
import { linksOf } from '../links.ts';
import { noRepairPage } from './damage.tsx';
import { repairPage } from './landing.tsx';
import { mailPage } from './mail-page.tsx';
import { replaceControlCharacters, toHtml } from './send.ts';
import { MAILS_PER_PAGE, threadPage } from './thread-page.tsx';
import { SERIES_PAGES } from './render-series.ts';

export interface PageRequest {
  list: string;
  row: MessageRow;
}

async function renderMail({ read: db }: Store, { list, row }: PageRequest): Promise<string> {
  const analysis = await readAnalysis(db, row.id);
  const record = await readRecord(db, row, analysis);
  return toHtml(
    mailPage({
      links: linksOf(list),
      record,
      analysis,
      series: row.series === null ? null : await readSeries(db, row),
      revisions: row.series === null ? [] : await readRevisions(db, row.series),
      remarks: await new RemarkReader(db).read(row, analysis),
      thread: await readThread(db, row),
      history: await readHistory(db, row),
      edits: await readEdits(db, row),
      canRepair: await hasRepository(db, record.lists),
    }),
  );
}

async function renderRepair(store: Store, { list, row }: PageRequest) {
  const { title } = (await readAnalysis(store.read, row.id)).subject;
  try {
    return {
      isRepaired: true,
      html: toHtml(repairPage(linksOf(list), title, await repairPatch(store, { row }))),
    };
  } catch (error) {
    if (!(error instanceof Unprocessable)) throw error;
    const page = noRepairPage(linksOf(list), { messageId: row.message_id, title }, error.message);
    return { isRepaired: false, html: toHtml(page) };
  }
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

export const MAIL_PAGES = {
  mailPage: renderMail,
  repairPage: renderRepair,
  threadPage: renderThread,
  ...SERIES_PAGES,
  remarks: readRemarksOn,
  // git shows the draft in a terminal before it sends it.
  replyDraft: async ({ read: db }: Store, { row }: PageRequest) =>
    replaceControlCharacters(replyDraft(await readAnalysis(db, row.id))),
};
