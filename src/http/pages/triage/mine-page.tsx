import { formatCount } from '../../../archive/phrases/count.ts';
import type { Mine } from '../../../archive/search/mine.ts';
import { TURNS } from '../../../archive/search/queue-overview.ts';
import { ALL_LISTS, linksOf, type Links } from '../../links.ts';
import { Layout } from '../layout.tsx';
import { andSilent, FinishedLink, SilentLink } from '../queue-sections.tsx';
import { Results } from '../results.tsx';
import { SeriesTable } from '../series-table.tsx';
import { RowsForm } from './forms.tsx';

function Section({
  heading,
  part: { q, queue, total, rows },
  links,
  showsTurn,
}: {
  heading: string;
  part: Mine['handed'];
  links: Links;
  showsTurn?: boolean;
}) {
  return (
    <section>
      <h2>
        {heading}{' '}
        <small>
          {total.toLocaleString('en')}
          {andSilent(queue.counts.silent)}
        </small>
      </h2>
      {total === 0 ? (
        queue.counts.silent === 0 && <p class="quiet">Nothing waits here.</p>
      ) : (
        <SeriesTable rows={rows} links={links} showsTurn={showsTurn} hasCheckboxes />
      )}
      {total > rows.length && (
        <p>
          <a href={links.search({ view: 'queue', q })}>Show all {total.toLocaleString('en')}</a>
        </p>
      )}
      {TURNS.map((turn) => (
        <SilentLink queue={queue} q={q} links={links} turn={turn} showsTurn={showsTurn} />
      ))}
      <FinishedLink queue={queue} q={q} links={links} />
    </section>
  );
}

export function minePage(links: Links, { handed, pulls, own, inFiles, unclaimed }: Mine) {
  const heading = 'In my files, on all lists';
  return (
    <Layout title="Mine" links={links}>
      <h1>Mine</h1>
      <RowsForm rows={[...handed.rows, ...pulls, ...(own?.rows ?? []), ...(inFiles?.rows ?? [])]} />
      <Section heading="Handed to me" part={handed} links={links} showsTurn />
      {pulls.length > 0 && [
        <h2>Pull requests handed to me</h2>,
        <Results items={pulls} links={links} checkboxesFor="mail" />,
      ]}
      {own ? (
        <Section heading="Waiting on me as the author" part={own} links={links} />
      ) : (
        <p class="quiet">
          Your token has no address, so this page cannot show your own series that wait on you, or what is in
          your files.
        </p>
      )}
      {inFiles ? (
        <Section heading={heading} part={inFiles} links={linksOf(ALL_LISTS)} showsTurn />
      ) : (
        own && [
          <h2>{heading}</h2>,
          <p class="quiet">
            No open series touches a file that you maintain, or lately reviewed or committed.
          </p>,
        ]
      )}
      {unclaimed.total + unclaimed.queue.counts.silent > 0 && (
        <p>
          <a href={links.search({ view: 'queue', q: unclaimed.q })}>
            Waiting on a maintainer, and handed to nobody: {formatCount(unclaimed.total, 'series', 'series')}
            {andSilent(unclaimed.queue.counts.silent)}
          </a>
        </p>
      )}
    </Layout>
  );
}
