// These pages search, which can take long, so they are rendered in other processes (see ../reads.ts).
import { readListOutline } from '../../archive/read/lists.ts';
import { ownWorkQuery, personQuery, readPerson } from '../../archive/read/people.ts';
import { loadProjectNames } from '../../archive/read/projects.ts';
import { monthlyActivity } from '../../archive/search/activity.ts';
import { searchDiscussions } from '../../archive/search/discussions.ts';
import { findHints } from '../../archive/search/hints.ts';
import { findPage, searchRows } from '../../archive/search/search.ts';
import { readMine } from '../../archive/search/mine.ts';
import { readQueueOverview, readQueuePart, TURNS } from '../../archive/search/queue-overview.ts';
import { readReviewActivity } from '../../archive/search/review-activity.ts';
import { readTriageRows } from '../../archive/search/triage-rows.ts';
import type { Order } from '../../query/tree.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { filterOf, linksOf } from '../links.ts';
import { currentSite } from '../site-identity.ts';
import { discussionsPage } from './discussions-page.tsx';
import {
  activityPage,
  queuePage,
  queuePartPage,
  seriesListPage,
  withOutline,
  type ListView,
} from './list-page.tsx';
import { personPage } from './person-page.tsx';
import type { Party } from './queue-sections.tsx';
import { searchPage } from './search-page.tsx';
import { toHtml } from './send.ts';
import { minePage } from './triage/mine-page.tsx';

const RESULTS_PER_PAGE = 25;
const SERIES_PER_PAGE = 100;
/** A page with several sections shows this many rows of each, and links to the rest. */
const ROWS_PER_TURN = 50;
const ROWS_PER_PERSON_SECTION = 10;

export interface PageRequest {
  list: string;
  cursor: string | undefined;
}

export interface ListRequest extends PageRequest {
  view: Exclude<ListView, 'discussions'>;
  q?: string;
  /** Narrows the silent series. */
  turn?: Party;
  /** A part of the queue starts at one of these. Its `place` is a cursor of the queue, and not of a search. */
  place?: string;
  page?: number;
}

const outlineOf = (store: Store, list: string) =>
  readListOutline(store, filterOf(list), currentSite()?.isPrivate);

async function renderList(
  store: Store,
  { list: name, cursor, view, q = '', turn, place, page }: ListRequest,
): Promise<string> {
  const [links, list] = [linksOf(name), filterOf(name)];
  const outline = await outlineOf(store, name);
  if (view === 'queue' && !q && !outline.has.series)
    return renderDiscussions(store, { list: name, q, cursor: undefined });
  if (view === 'activity') {
    const scope = { q: '', list };
    return toHtml(
      withOutline(
        outline,
        activityPage(links, await monthlyActivity(store, scope), await readReviewActivity(store, scope)),
      ),
    );
  }
  const hints = await findHints(store.read, q);
  if (view === 'queue') {
    const queue = await readQueueOverview(store, { q, list, parts: TURNS, limit: ROWS_PER_TURN });
    return toHtml(
      withOutline(
        outline,
        queuePage(links, queue, { q, hints }, await loadProjectNames(store.read, list ? [list] : [])),
      ),
    );
  }
  const limit = SERIES_PER_PAGE;
  if (view === 'open' || view === 'all') {
    const series = view === 'open' ? 'is:series is:open' : 'is:series';
    const found = await findPage(store, { q: series, list, limit, cursor });
    return toHtml(
      withOutline(
        outline,
        seriesListPage(links, view, await readTriageRows(store.read, found.ids), { ...found, cursor }),
      ),
    );
  }
  const queue = await readQueuePart(store, { q, list, part: view, turn, limit, cursor: place, page });
  return toHtml(withOutline(outline, queuePartPage(links, queue, { part: view, turn, q, hints })));
}

async function renderSearch(
  store: Store,
  { list, countsAll = false, ...search }: PageRequest & { q: string; order: Order; countsAll?: boolean },
): Promise<string> {
  const options = { ...search, list: filterOf(list), limit: RESULTS_PER_PAGE, roughTotal: !countsAll };
  return toHtml(searchPage(linksOf(list), { ...search, countsAll }, await searchRows(store, options)));
}

async function renderDiscussions(
  store: Store,
  { list, q, cursor }: PageRequest & { q: string },
): Promise<string> {
  const page = await searchDiscussions(store, { q, cursor, list: filterOf(list), limit: RESULTS_PER_PAGE });
  // The results of a search have no tabs.
  const outline = q.trim() ? null : await outlineOf(store, list);
  return toHtml(withOutline(outline, discussionsPage(linksOf(list), q, page)));
}

async function renderPerson(store: Store, { list, email }: { list: string; email: string }): Promise<string> {
  const person = await readPerson(store, { email });
  const limit = ROWS_PER_PERSON_SECTION;
  const queries = {
    all: personQuery(person.email),
    own: ownWorkQuery(person.addresses),
    landed: `is:landed ${personQuery(person.addresses, 'authored')}`,
  };
  return toHtml(
    personPage(linksOf(list), person, {
      queries,
      months: await monthlyActivity(store, { q: queries.all }),
      queue: await readQueueOverview(store, { q: queries.own, list: filterOf(list), parts: TURNS, limit }),
      landed: await searchRows(store, { q: queries.landed, limit, snippets: false }),
      recent: await searchRows(store, { q: queries.all, limit, snippets: false }),
    }),
  );
}

async function renderMine(
  store: Store,
  { list, ...user }: { list: string; name: string; email: string | null },
) {
  const mine = await readMine(store, { ...user, list: filterOf(list), limit: SERIES_PER_PAGE });
  return toHtml(minePage(linksOf(list), mine));
}

export const LIST_PAGES = {
  minePage: renderMine,
  listPage: renderList,
  searchPage: renderSearch,
  discussionsPage: renderDiscussions,
  personPage: renderPerson,
};
