import type { Month } from '../../archive/search/activity.ts';
import type { SeriesRecord } from '../../archive/read/series-record.ts';
import { formatCount } from '../../archive/phrases/count.ts';
import { ALL_LISTS, type Links } from '../links.ts';
import {
  Badge,
  CheckBadge,
  NextPageLink,
  NO_SUBJECT,
  Tabs,
  ReviewCounts,
  DateTime,
  PersonLink,
} from './components.tsx';
import { ActivityChart } from './chart.tsx';
import { Layout } from './layout.tsx';

export type SeriesView = 'open' | 'all';

interface ListProps {
  links: Links;
  view: SeriesView;
  months: Month[];
  series: SeriesRecord[];
  total: number;
  next: string | null;
}

function SeriesRow({ series, links }: { series: SeriesRecord; links: Links }) {
  const size =
    series.total && series.total > 1
      ? `${series.total - series.missingCount}/${series.total}`
      : series.patches.length;
  const isSingle = !series.cover && series.patches.length === 1 && series.complete;
  return (
    <tr>
      <td class="title">
        <a href={isSingle ? links.mail(series.key) : links.series(series.key)}>
          {series.title || NO_SUBJECT}
        </a>{' '}
        <small class="quiet">{series.prefixes.join(' ')}</small>
      </td>
      <td class="quiet">v{series.version}</td>
      <td class={series.complete ? 'quiet' : 'lacking'} title={series.complete ? 'complete' : 'incomplete'}>
        {size}
      </td>
      <td>
        <ReviewCounts tally={series.tally} />
      </td>
      <td>
        <Badge>{series.state}</Badge> <CheckBadge checks={series.patches.flatMap(({ checks }) => checks)} />
      </td>
      <td>
        <PersonLink person={series.from} links={links} />
      </td>
      <td>
        <DateTime date={series.date} />
      </td>
    </tr>
  );
}

export function listPage({ links, view, months, series, total, next }: ListProps) {
  const title = links.list === ALL_LISTS ? 'All lists' : links.list;
  const tab = (name: SeriesView, label: string) => ({
    label: view === name ? `${label} (${total.toLocaleString('en')})` : label,
    href: name === 'open' ? links.root : links.search({ view: name }),
    current: view === name,
  });
  const sum = (column: 'messages' | 'patches') => months.reduce((count, month) => count + month[column], 0);
  return (
    <Layout title={title} links={links}>
      <h1>
        {title}{' '}
        {months.length > 0 && (
          <small>
            {formatCount(sum('messages'), 'mail')}, {formatCount(sum('patches'), 'patch', 'patches')}
          </small>
        )}
      </h1>
      <ActivityChart months={months} links={links} />
      <Tabs
        tabs={[
          tab('open', 'Open series'),
          tab('all', 'All series'),
          { label: 'Pull requests', href: links.search({ q: 'is:pull' }), current: false },
          { label: 'All mail', href: links.search({ q: '' }), current: false },
        ]}
      />
      {series.length === 0 ? (
        <p>
          There is no {view === 'open' && 'open '}series here. New patches show up as they arrive; until then,{' '}
          <a href={links.search({ q: '' })}>read all mail</a>.
        </p>
      ) : (
        <table class="series">
          <thead>
            <tr>
              {['Series', 'Version', 'Patches', 'Reviews', 'State', 'From', 'Date'].map((name) => (
                <th>{name}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {series.map((each) => (
              <SeriesRow series={each} links={links} />
            ))}
          </tbody>
        </table>
      )}
      <NextPageLink href={next && links.search({ view, cursor: next })} />
    </Layout>
  );
}
