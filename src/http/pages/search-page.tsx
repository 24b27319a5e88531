import { formatCount } from '../../archive/phrases/count.ts';
import { MANY_MATCHES, type ResultPage } from '../../archive/search/search.ts';
import { findersOf } from '../../archive/search/snippets.ts';
import { asksForSeries } from '../../archive/tracking/targets.ts';
import { parseQuery } from '../../query/parse.ts';
import { isPlainQuery } from '../../query/ranked-query.ts';
import { positiveTextTerms, type Order, type QueryError } from '../../query/tree.ts';
import { ALL_LISTS, linksOf, type Links } from '../links.ts';
import { Pager } from './components.tsx';
import { WatchSearchForm } from './contributors/forms.tsx';
import { FilterControls, type SearchView } from './filter-controls.tsx';
import { toggleFilter } from './filters.ts';
import { Hints, NamedPeople } from './hints.tsx';
import { Layout } from './layout.tsx';
import { HideMatchesForm } from './moderation/forms.tsx';
import { Results } from './results.tsx';
import { RowsForm } from './triage/forms.tsx';

const MAX_LENGTH_AFTER_MISTAKE = 500;
const FILTERS = [
  ['Patches', 'is:patch'],
  ['Covers', 'is:cover'],
  ['Replies', 'is:reply'],
  ['Pull requests', 'is:pull'],
  ['Open', 'is:open'],
  ['Unreviewed', 'is:unreviewed'],
  ['Damaged', 'is:damaged'],
] as const;

const ORDER_LABELS: [Order, string][] = [
  ['date', 'newest first'],
  ['oldest', 'oldest first'],
  ['relevance', 'by relevance'],
];

function HelpLink({ links }: { links: Links }) {
  return (
    <p>
      <a href={links.help}>See the search syntax, with examples.</a>
    </p>
  );
}

interface Asked {
  q: string;
  order: Order;
  cursor: string | undefined;
  /** Whether the total is exact however large it is. */
  countsAll: boolean;
}

export function searchPage(
  links: Links,
  { q, order: sort, cursor, countsAll }: Asked,
  { items, total, previous, next, hints }: ResultPage,
) {
  const query = parseQuery(q, Date.now());
  const hasWords = positiveTextTerms(query).some(({ fields }) => fields.includes('subject'));
  const asDiscussions = links.search({ view: 'discussions', q });
  const isRough = !countsAll && total > MANY_MATCHES;
  const pageAt = (at: string) => links.search({ q, sort, cursor: at, ...(countsAll && { count: 'all' }) });
  const heading = isRough ? `Over ${formatCount(MANY_MATCHES, 'mail')}` : formatCount(total, 'mail');
  return (
    <Layout title={q || 'All mail'} links={links} q={q}>
      <h1>{total === 0 ? 'No mail matches' : heading}</h1>
      <Hints hints={hints} linkTo={(meant) => links.search({ q: meant, sort })} />
      <NamedPeople people={items.map(({ from }) => from)} q={q} query={query} links={links} />
      <FilterControls q={q} view={sort === 'date' && !isPlainQuery(q, Date.now()) ? {} : { sort }} />
      <nav class="chips" aria-label="Filters">
        {FILTERS.map(([label, filter]) => {
          const toggled = toggleFilter(q, filter);
          return (
            <a
              href={links.search({ q: toggled.q, sort })}
              aria-current={toggled.isOn || undefined}
              rel="nofollow"
            >
              {label}
            </a>
          );
        })}
      </nav>
      <WatchSearchForm q={q} list={links.list} />
      {total === 0 ? (
        <>
          <p>
            {hasWords && hints.length === 0 && (
              <>
                Every word must match as it is written. <a href={asDiscussions}>Search the discussions</a>,
                which forgives other forms and a word too many.
              </>
            )}
            {links.list !== ALL_LISTS && (
              <>
                {' '}
                You can <a href={linksOf(ALL_LISTS).search({ q, sort })}>search all lists</a>.
              </>
            )}
          </p>
          <HelpLink links={links} />
        </>
      ) : (
        <>
          <p class="meta">
            {ORDER_LABELS.map(([order, label]) => [
              order === sort ? (
                <strong>{label}</strong>
              ) : (
                <a href={links.search({ q, sort: order })}>{label}</a>
              ),
              ' · ',
            ])}
            {isRough && [
              <a href={links.search({ q, sort, ...(cursor && { cursor }), count: 'all' })} rel="nofollow">
                count them all
              </a>,
              ' · ',
            ]}
            <a href={asDiscussions}>as discussions</a>
            {' · '}
            <a href={links.search({ view: 'queue', q })} rel="nofollow">
              in the queue
            </a>{' '}
            · <a href={links.search({ q, x: 'A' })}>Atom</a> ·{' '}
            <a href={links.search({ q, x: 'm' })} rel="nofollow">
              mbox.gz
            </a>
          </p>
          <HideMatchesForm q={q} list={links.list} />
          <RowsForm rows={items.filter(({ state }) => state)} />
          <Results
            items={items}
            links={links}
            find={findersOf(query).subject}
            checkboxesFor={asksForSeries(query) ? 'series' : 'mail'}
          />
          <Pager previous={previous && pageAt(previous)} next={next && pageAt(next)} />
        </>
      )}
    </Layout>
  );
}

export function badQueryPage(links: Links, q: string, { reason, position }: QueryError, view: SearchView) {
  return (
    <Layout title="The query has a mistake" links={links} q={q} feed={links.feed}>
      <h1>The query has a mistake</h1>
      <p class="notice">
        At character {position + 1}: {reason}.
      </p>
      <pre class="command">
        {q.slice(0, position)}
        <mark>{q.charAt(position)}</mark>
        {q.slice(position + 1, position + MAX_LENGTH_AFTER_MISTAKE)}
      </pre>
      <FilterControls q={q} view={view} />
      <HelpLink links={links} />
    </Layout>
  );
}
