// These pages parse mail, which can take long, so they are rendered in other processes (see ../reads.ts).
import { readCommandRecords } from '../../archive/commands/records.ts';
import { Unprocessable } from '../../archive/errors.ts';
import { readEdits } from '../../archive/repositories/edits.ts';
import { repairPatch } from '../../archive/repair/repair.ts';
import { findLinks } from '../../archive/repositories/repositories.ts';
import { readAnalysis } from '../../archive/read/mail.ts';
import { readRecord } from '../../archive/read/records.ts';
import { readRemarksOn, RemarkReader } from '../../archive/read/remarks.ts';
import { readSeriesOutline } from '../../archive/read/series-outline.ts';
import { readNewerRevision } from '../../archive/read/series-record.ts';
import { readThread } from '../../archive/read/thread.ts';
import { readHistory } from '../../archive/tracking/history.ts';
import { replyDraft } from '../../mail/reply.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import type { MessageRow } from '../../store/schema.ts';
import { linksOf } from '../links.ts';
import { noRepairPage } from './damage.tsx';
import { repairPage } from './landing.tsx';
import { mailPage } from './mail-page.tsx';
import { replaceControlCharacters, toCanonicalPage, toHtml, type CanonicalPage } from './send.ts';
import { MAILS_PER_PAGE, threadPage } from './thread-page.tsx';
import { SERIES_PAGES } from './render-series.ts';
import { mayHaveFiles } from '../../archive/bases/whole-file.ts';
import { readCommitUrls } from '../../archive/repositories/publishing.ts';
import { isPublished } from '../../archive/settle/published.ts';
import { withCommitUrls } from './commit-id.tsx';
import { FILE_READS, readWidened } from './render-file.ts';
import type { Widened } from './widening.tsx';
import { readSuggested } from './suggested-reviewers.tsx';

export interface PageRequest {
  list: string;
  row: MessageRow;
}

/** A page makes dozens of small queries, and outside a transaction SQLite takes and frees a lock for each. */
function inSnapshot<Result>(store: Store, read: (store: Store) => Promise<Result>): Promise<Result> {
  return store.snapshot((db) => read({ ...store, read: db, snapshot: (work) => work(db) }));
}

async function renderMail(
  store: Store,
  { list, row, widened }: PageRequest & { widened?: Widened },
): Promise<CanonicalPage> {
  const db = store.read;
  const analysis = await readAnalysis(db, row.id);
  const record = await readRecord(db, row, analysis);
  const { landed, landedRevision, fixedBy } = record;
  const commits = [...landed, ...fixedBy, landedRevision].map((each) => each?.commit);
  const repositories = record.patch || row.series !== null ? await findLinks(db, record.lists) : [];
  const isAnyPublished = repositories.some(isPublished);
  const page = mailPage({
    links: linksOf(list),
    record,
    analysis,
    widened: widened && (await readWidened(store, row, analysis, widened)),
    hasFiles: isAnyPublished && (await mayHaveFiles(db, row)),
    isUnpublished: repositories.length > 0 && !isAnyPublished,
    series: record.series && (await readSeriesOutline(db, row, record.series)),
    revisions: row.series === null || row.state === 'accepted' ? [] : await readNewerRevision(db, row.series),
    remarks: await new RemarkReader(db).read(row, analysis),
    thread: await readThread(db, row),
    suggested: row.kind === 'patch' && (row.total ?? 1) === 1 ? await readSuggested(store, row) : null,
    history: record.state ? await readHistory(db, row) : [],
    commands: row.kind === 'reply' ? await readCommandRecords(db, row.message_id) : [],
    edits: landed.length > 0 ? await readEdits(db, row) : new Map(),
    canRepair: repositories.length > 0,
  });
  return toCanonicalPage(
    withCommitUrls(
      await readCommitUrls(db, [...commits, ...landed.map(({ revertedBy }) => revertedBy)]),
      page,
    ),
    linksOf(record.lists[0] ?? list).mail(row.message_id),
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

async function renderThread({ read: db }: Store, { list, row }: PageRequest): Promise<CanonicalPage> {
  const entries = await readThread(db, row);
  const at = entries.findIndex(({ id }) => id === row.id);
  const first = at - (at % MAILS_PER_PAGE);
  const shown = entries.slice(first, first + MAILS_PER_PAGE);
  const analyses = await Promise.all(shown.map(({ id }) => readAnalysis(db, id)));
  const top = shown[0]?.summary;
  return toCanonicalPage(
    threadPage({ links: linksOf(list), entries, current: row.message_id, first, analyses }),
    linksOf(top?.lists[0] ?? list).thread(top?.messageId ?? row.message_id),
  );
}

export const MAIL_PAGES = {
  // Widening may store a base, and must then see it.
  mailPage: (store: Store, request: Parameters<typeof renderMail>[1]) =>
    request.widened ? renderMail(store, request) : inSnapshot(store, (same) => renderMail(same, request)),
  repairPage: renderRepair,
  threadPage: (store: Store, request: PageRequest) =>
    inSnapshot(store, (same) => renderThread(same, request)),
  ...SERIES_PAGES,
  ...FILE_READS,
  remarks: readRemarksOn,
  // git shows the draft in a terminal before it sends it.
  replyDraft: async ({ read: db }: Store, { row }: PageRequest) =>
    replaceControlCharacters(replyDraft(await readAnalysis(db, row.id))),
};
