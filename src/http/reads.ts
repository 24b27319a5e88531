import { NeedsGitWork, withGitWork, type GitWork } from '../archive/bases/git-work.ts';
import { readSeriesWithBase } from '../archive/bases/on-demand.ts';
import { readEventPage } from '../archive/events/read.ts';
import { readCommit } from '../archive/landing/commit-record.ts';
import { findMatches } from '../archive/moderation/hide.ts';
import { compareWithRevision } from '../archive/read/compare-series.ts';
import {
  loadMboxPatches,
  readAttachment,
  readDiff,
  readListPortion,
  readMboxPortion,
  readPatchesPortion,
  readSeriesMbox,
  type MboxOptions,
} from '../archive/read/downloads.ts';
import { summariseLists } from '../archive/read/lists.ts';
import { readPerson } from '../archive/read/people.ts';
import { listProjects } from '../archive/read/projects.ts';
import { readRecord } from '../archive/read/records.ts';
import { readRevisions, type SeriesRecord } from '../archive/read/series-record.ts';
import { summariseThread } from '../archive/read/thread.ts';
import { repairSeries } from '../archive/repair/repair-series.ts';
import { repairPatch } from '../archive/repair/repair.ts';
import { ownFilesQuery } from '../archive/reviewers/own-files.ts';
import { suggestReviewers } from '../archive/reviewers/suggest.ts';
import { monthlyActivity } from '../archive/search/activity.ts';
import { searchDiscussions } from '../archive/search/discussions.ts';
import { readQueue } from '../archive/search/queue.ts';
import { readReviewActivity } from '../archive/search/review-activity.ts';
import { findMatchingIds, search, searchSeries } from '../archive/search/search.ts';
import { findTargets } from '../archive/tracking/targets.ts';
import type { Store } from '../store/dialect/dialect.ts';
import type { MessageRow } from '../store/schema.ts';
import { underBasePath } from './base-path.ts';
import { BUNDLE_READS } from './bundle-reads.ts';
import { publicMessage, statusOf } from './errors.ts';
import { renderFeed, renderThreadFeed } from './lore/atom.ts';
import { LIST_PAGES } from './pages/render-list.ts';
import { MAIL_PAGES } from './pages/render-mail.ts';
import { asViewer } from './pages/send.ts';
import type { Viewer } from './pages/triage/viewer.ts';
import { addCostlyReads } from './read-costs.ts';
import { readServed } from '../archive/bases/served-refs.ts';
import { withGitUrl } from '../archive/settle/series-ref.ts';
import { asSite, type SiteIdentity } from './site-identity.ts';
import { WHY_READS } from './why-reads.ts';

interface OfMail {
  row: MessageRow;
}

interface OfArchive {
  archiveUrl: string;
}

function withGitUrls<Options, Page extends { items: SeriesRecord[] }>(
  read: (store: Store, options: Options) => Promise<Page>,
) {
  return async (store: Store, options: Options & OfArchive): Promise<Page> => {
    const page = await read(store, options);
    return { ...page, items: page.items.map((item) => withGitUrl(item, options.archiveUrl)) };
  };
}

async function readThreadRecord({ read: db }: Store, { row }: OfMail) {
  const items = (await summariseThread(db, row)).map(({ summary }) => summary);
  return { thread: items[0]?.thread ?? row.message_id, items };
}

/** A client or a mail can make these reads expensive, so the server runs them in processes that it can stop. */
const CORE_READS = {
  search,
  searchSeries: withGitUrls(searchSeries),
  discussions: searchDiscussions,
  queue: withGitUrls(readQueue),
  activity: monthlyActivity,
  reviewActivity: readReviewActivity,
  lists: summariseLists,
  projects: ({ read: db }: Store, { list }: { list: string | undefined }) => listProjects(db, list),
  person: readPerson,
  ownFiles: ownFilesQuery,
  reviewers: suggestReviewers,
  events: readEventPage,
  findAll: findMatchingIds,
  targets: findTargets,
  matches: findMatches,
  record: ({ read: db }: Store, { row }: OfMail) => readRecord(db, row),
  thread: readThreadRecord,
  series: async (store: Store, { row, archiveUrl }: OfMail & OfArchive) => ({
    ...withGitUrl(await readSeriesWithBase(store, row), archiveUrl),
    revisions: await readRevisions(store.read, row.series ?? row.id),
  }),
  servedRefs: readServed,
  commit: ({ read: db }: Store, { commit }: { commit: string }) => readCommit(db, commit),
  compare: compareWithRevision,
  repair: repairPatch,
  seriesRepair: repairSeries,
  diff: ({ read: db }: Store, { row }: OfMail) => readDiff(db, row),
  attachment: readAttachment,
  mboxPortion: readMboxPortion,
  matchesPortion: readMboxPortion,
  patchesPortion: readPatchesPortion,
  listPortion: readListPortion,
  seriesMbox: readSeriesMbox,
  requireSeriesMbox: async ({ read: db }: Store, { row, ...options }: OfMail & MboxOptions) => {
    await loadMboxPatches(db, row, options);
  },
  feed: renderFeed,
  threadFeed: renderThreadFeed,
  ...LIST_PAGES,
  ...MAIL_PAGES,
  ...BUNDLE_READS,
  ...WHY_READS,
};

/** A plug-in adds the types of its reads to this interface. */
export interface AllReads extends CoreReads {}
type CoreReads = typeof CORE_READS;
const READS = { ...CORE_READS } as AllReads;

/** Adds a plug-in's reads, which may take the place of the core's. `slow` names those that can take as long as a search. */
export function addReads(reads: Partial<AllReads>, slow: ReadName[] = []): void {
  Object.assign(READS, reads);
  addCostlyReads(slow);
}

export type ReadName = keyof AllReads;
export type ReadOptions<N extends ReadName> = Parameters<AllReads[N]>[1];
export type ReadValue<N extends ReadName> = Awaited<ReturnType<AllReads[N]>>;
export type ReadRequest = {
  [N in ReadName]: {
    name: N;
    options: ReadOptions<N>;
    asJson?: boolean;
    viewer?: Viewer;
    basePath?: string;
    site?: SiteIdentity;
    gitWork?: GitWork;
  };
}[ReadName];

/** Errors lose their class between processes, so an error that the client caused is sent as a value. */
export type ReadResult =
  { value: unknown } | { statusCode: number; message: string } | { needsGitWork: true };

/** Runs one read in the current process. */
export async function runRead(
  store: Store | Promise<Store>,
  { name, options, asJson, viewer, site, basePath = '', gitWork }: ReadRequest,
): Promise<ReadResult> {
  try {
    const read = async (): Promise<unknown> =>
      READS[name](withGitWork(await store, gitWork), options as never);
    const value = await underBasePath(basePath, () => asSite(site, () => asViewer(viewer, read)));
    return { value: asJson ? Buffer.from(JSON.stringify(value)) : value };
  } catch (error) {
    if (error instanceof NeedsGitWork) return { needsGitWork: true };
    if (!(error instanceof Error) || statusOf(error) === 500) throw error;
    return { statusCode: statusOf(error), message: publicMessage(error) };
  }
}
