// These pages search, which can take long, so they are rendered in other processes (see ../reads.ts).
import { personQuery, readPerson } from '../../archive/read/people.ts';
import { monthlyActivity } from '../../archive/search/activity.ts';
import { search, searchSeries } from '../../archive/search/search.ts';
import type { Order } from '../../query/tree.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { filterOf, linksOf } from '../links.ts';
import { listPage, type SeriesView } from './list-page.tsx';
import { personPage } from './person-page.tsx';
import { searchPage } from './search-page.tsx';
import { toHtml } from './send.ts';

const RESULTS_PER_PAGE = 25;
const SERIES_PER_PAGE = 50;

export interface PageRequest {
  list: string;
  cursor: string | undefined;
}

async function renderList(
  store: Store,
  { list, cursor, view }: PageRequest & { view: SeriesView },
): Promise<string> {
  const q = view === 'open' ? 'is:series is:open' : 'is:series';
  const options = { q, list: filterOf(list), limit: SERIES_PER_PAGE, cursor, bySeries: false };
  const { items: series, total, next } = await searchSeries(store, options);
  const months = await monthlyActivity(store, { q: '', list: filterOf(list) });
  return toHtml(listPage({ links: linksOf(list), view, months, series, total, next }));
}

async function renderSearch(
  store: Store,
  { list, cursor, q, order }: PageRequest & { q: string; order: Order },
): Promise<string> {
  const page = await search(store, { q, list: filterOf(list), order, limit: RESULTS_PER_PAGE, cursor });
  return toHtml(searchPage(linksOf(list), q, order, page));
}

async function renderPerson(store: Store, { list, email }: { list: string; email: string }): Promise<string> {
  const person = await readPerson(store, { email });
  const q = personQuery(person.email);
  const months = await monthlyActivity(store, { q });
  const recent = await search(store, { q, limit: RESULTS_PER_PAGE, snippets: false });
  return toHtml(personPage(linksOf(list), person, months, recent));
}

export const LIST_PAGES = { listPage: renderList, searchPage: renderSearch, personPage: renderPerson };
