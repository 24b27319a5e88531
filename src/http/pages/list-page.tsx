import { sum } from 'd3-array';
import { createContext, type ComponentChildren } from 'preact';
import { useContext } from 'preact/hooks';
import { formatCount } from '../../archive/phrases/count.ts';
import { describeSilence } from '../../archive/phrases/silence.ts';
import type { ListOutline } from '../../archive/read/lists.ts';
import { PARTY_HEADINGS } from '../../archive/read/series-phrases.ts';
import type { Month } from '../../archive/search/activity.ts';
import type { ReviewActivity } from '../../archive/search/review-activity.ts';
import type { Paging } from '../../archive/search/search.ts';
import {
  TURNS,
  type QueueOverview,
  type QueuePart,
  type QueuePartPage,
} from '../../archive/search/queue-overview.ts';
import type { TriageRow } from '../../archive/search/triage-rows.ts';
import type { Hint } from '../../query/hints.ts';
import { ALL_LISTS, type Links } from '../links.ts';
import { ActivityChart } from './chart.tsx';
import { chartedMonths } from './charted-months.ts';
import { Pager, Tabs } from './components.tsx';
import { Hints } from './hints.tsx';
import { Layout } from './layout.tsx';
import { AboutList } from './list-profile.tsx';
import { andSilent, linkToPart, QueueSections, SilentLink, type Party } from './queue-sections.tsx';
import { ProjectTabs } from './projects.tsx';
import { ReviewCharts } from './review-charts.tsx';
import { SeriesTable } from './series-table.tsx';
import { RowsForm } from './triage/forms.tsx';
import { useViewer } from './triage/viewer.ts';

export const QUEUE_PARTS = [...TURNS, 'finished', 'silent'] as const;
export const LIST_VIEWS = ['queue', 'discussions', 'open', 'all', 'activity', ...QUEUE_PARTS] as const;
export type ListView = (typeof LIST_VIEWS)[number];

const OutlineContext = createContext<ListOutline | null>(null);

/** Gives the `ListFrame` in a page what it shows. */
export function withOutline(outline: ListOutline | null, page: ComponentChildren) {
  return <OutlineContext.Provider value={outline}>{page}</OutlineContext.Provider>;
}

interface FrameProps {
  links: Links;
  view: ListView;
  q?: string;
  children: ComponentChildren;
}

export function ListFrame({ links, view, q, children }: FrameProps) {
  const title = links.list === ALL_LISTS ? 'All lists' : links.list;
  const outline = useContext(OutlineContext);
  const isSignedIn = !!useViewer()?.hasToken;
  if (!outline) throw new Error("expected a list's page to be rendered with its outline");
  const { profile, has } = outline;
  const home: ListView = has.series ? 'queue' : 'discussions';
  const tab = (name: ListView, label: string, isShown = true) =>
    (isShown || view === name) && {
      label,
      href: name === home ? links.root : links.search({ view: name }),
      current: view === name,
    };
  const tabs = [
    tab('queue', 'Queue', has.series),
    tab('discussions', 'Discussions'),
    tab('open', 'Open series', has.openSeries),
    tab('all', 'All series', has.series),
    has.openPulls && {
      label: 'Open pull requests',
      href: links.search({ q: 'is:pull is:open' }),
      current: false,
    },
    { label: 'All mail', href: links.search({ q: '' }), current: false },
    // Those who are signed in may have private bundles.
    (has.bundles || (isSignedIn && has.series)) && { label: 'Bundles', href: links.bundles, current: false },
    tab('activity', 'Activity'),
  ];
  return (
    <Layout title={title} links={links} q={q}>
      <h1>{title}</h1>
      <AboutList profile={profile} links={links} />
      <Tabs tabs={tabs.filter((each) => each !== false)} />
      {children}
    </Layout>
  );
}

/** The query that narrows the queue, which may be empty. */
interface Narrowing {
  q: string;
  hints: Hint[];
}

function QueryNote({ links, view, q, hints }: Narrowing & { links: Links; view: ListView }) {
  return q ? (
    <>
      <p class="meta">
        Only series that match <code>{q}</code> are shown. <a href={links.search({ view })}>Show all</a>, or{' '}
        <a href={links.search({ q })}>change the search</a>.
      </p>
      <Hints hints={hints} linkTo={(meant) => links.search({ view, q: meant })} />
    </>
  ) : null;
}

export function queuePage(links: Links, queue: QueueOverview, { q, hints }: Narrowing, projects: string[]) {
  return (
    <ListFrame links={links} view="queue" q={q}>
      <ProjectTabs links={links} projects={projects} q={q} />
      <QueryNote links={links} view="queue" q={q} hints={hints} />
      <nav class="figures" aria-label="Parts of the queue">
        {TURNS.map((party) => (
          <a href={`#${party}`}>
            <strong>{queue.counts[party].toLocaleString('en')}</strong> {PARTY_HEADINGS[party].toLowerCase()}
            {queue.silent[party] > 0 && <small>{andSilent(queue.silent[party])}</small>}
          </a>
        ))}
        {queue.counts.finished > 0 && (
          <a href={linkToPart(links, 'finished', { q })}>
            <strong>{queue.counts.finished.toLocaleString('en')}</strong> said to be finished
          </a>
        )}
      </nav>
      <RowsForm rows={Object.values(queue.rows).flat()} />
      <QueueSections queue={queue} q={q} links={links} hasCheckboxes />
    </ListFrame>
  );
}

interface SilentTabsProps {
  links: Links;
  queue: QueueOverview;
  q: string;
  turn: Party | undefined;
}

function SilentTabs({ links, queue, q, turn }: SilentTabsProps) {
  const tab = (label: string, count: number, party?: Party) => ({
    label: `${label} (${count.toLocaleString('en')})`,
    href: linkToPart(links, 'silent', { q, turn: party }),
    current: party === turn,
  });
  const ofTurns = TURNS.map((party) => tab(PARTY_HEADINGS[party], queue.silent[party], party));
  return <Tabs label="Turns" tabs={[tab('Every turn', queue.counts.silent), ...ofTurns]} />;
}

export function queuePartPage(
  links: Links,
  queue: QueuePartPage,
  { part, turn, q, hints }: Narrowing & { part: QueuePart; turn?: Party },
) {
  const { previous, next } = queue;
  const rows = queue.rows[part];
  const party = TURNS.find((each) => each === part);
  const headings = {
    ...PARTY_HEADINGS,
    finished: 'Said to be finished',
    silent: `Silent: still open, with ${describeSilence(queue)}`,
  };
  return (
    <ListFrame links={links} view="queue" q={q}>
      <QueryNote links={links} view={part} q={q} hints={hints} />
      <h2>
        {headings[part]}{' '}
        <small>
          {(turn ? queue.silent[turn] : queue.counts[part]).toLocaleString('en')}
          {party && andSilent(queue.silent[party])}
        </small>
      </h2>
      {part === 'silent' && <SilentTabs links={links} queue={queue} q={q} turn={turn} />}
      <RowsForm rows={rows} />
      {rows.length === 0 ? (
        previous !== null ? (
          <p class="quiet">The queue ends before this page.</p>
        ) : (
          (!party || queue.silent[party] === 0) && <p class="quiet">Nothing waits here.</p>
        )
      ) : (
        <SeriesTable rows={rows} links={links} showsTurn={!party && !turn} hasCheckboxes />
      )}
      <Pager
        previous={previous === null ? null : linkToPart(links, part, { q, turn, cursor: previous })}
        next={next && linkToPart(links, part, { q, turn, cursor: next })}
      />
      {party && <SilentLink queue={queue} q={q} links={links} turn={party} />}
    </ListFrame>
  );
}

export function seriesListPage(
  links: Links,
  view: 'open' | 'all',
  rows: TriageRow[],
  { total, previous, next, cursor }: Paging & { cursor?: string },
) {
  return (
    <ListFrame links={links} view={view}>
      {rows.length === 0 && cursor ? (
        <p>
          No series is left on this page. <a href={links.search({ view })}>Go to the first page</a>.
        </p>
      ) : rows.length === 0 ? (
        <p>
          There is no {view === 'open' && 'open '}series here. New patches show up as they arrive; until then,{' '}
          <a href={links.search({ q: '' })}>read all mail</a>.
        </p>
      ) : (
        <>
          <p class="meta">{formatCount(total, 'series', 'series')}, newest first</p>
          <RowsForm rows={rows} />
          <SeriesTable rows={rows} links={links} showsTurn hasCheckboxes />
        </>
      )}
      <Pager
        previous={previous && links.search({ view, cursor: previous })}
        next={next && links.search({ view, cursor: next })}
      />
    </ListFrame>
  );
}

export function activityPage(links: Links, months: Month[], activity: ReviewActivity) {
  const charted = new Set(chartedMonths(months, Date.now()).map(({ month }) => month));
  const total = (column: 'messages' | 'patches') => sum(months, (month) => month[column]);
  return (
    <ListFrame links={links} view="activity">
      <p class="meta">
        {formatCount(total('messages'), 'mail')}, {formatCount(total('patches'), 'patch', 'patches')}
      </p>
      <ActivityChart months={months} links={links} />
      <ReviewCharts activity={activity} charted={charted} links={links} />
    </ListFrame>
  );
}
