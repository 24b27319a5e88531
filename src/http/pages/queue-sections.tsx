import type { ComponentProps } from 'preact';
import { formatCount } from '../../archive/phrases/count.ts';
import { PARTY_HEADINGS } from '../../archive/read/series-phrases.ts';
import type { QueueOverview, QueuePart } from '../../archive/search/queue-overview.ts';
import type { Links } from '../links.ts';
import { SeriesTable } from './series-table.tsx';

export const TURNS = ['maintainer', 'review', 'author'] as const;
type Party = (typeof TURNS)[number];

interface SectionsProps extends Pick<ComponentProps<typeof SeriesTable>, 'links' | 'hasCheckboxes'> {
  queue: QueueOverview;
  /** The query that the queue was read with. */
  q: string;
  /** The sections in their order, each with its heading. */
  headings?: Record<Party, string>;
}

export function linkToPart(links: Links, view: QueuePart, q: string, cursor = ''): string {
  return links.search({ view, ...(q && { q }), ...(cursor && { cursor }) });
}

export function describeSilence({ silentBefore }: QueueOverview): string {
  return `no mail since ${new Date(silentBefore).toISOString().slice(0, 10)}`;
}

/** A table for each turn, and a link to the silent series. */
export function QueueSections({ queue, q, links, hasCheckboxes, headings = PARTY_HEADINGS }: SectionsProps) {
  const { counts, rows } = queue;
  return (
    <>
      {(Object.keys(headings) as Party[]).map((party) => (
        <section class={`turn ${party}`} id={party}>
          <h2>
            {headings[party]} <small>{counts[party].toLocaleString('en')}</small>
          </h2>
          {counts[party] === 0 ? (
            <p class="quiet">Nothing waits here.</p>
          ) : (
            <SeriesTable rows={rows[party]} links={links} hasCheckboxes={hasCheckboxes} />
          )}
          {counts[party] > rows[party].length && (
            <p>
              <a href={linkToPart(links, party, q)}>Show all {counts[party].toLocaleString('en')}</a>
            </p>
          )}
        </section>
      ))}
      {counts.silent > 0 && (
        <p class="folded">
          <a href={linkToPart(links, 'silent', q)}>
            {formatCount(counts.silent, 'silent series', 'silent series')}
          </a>
          : still open, with {describeSilence(queue)}.
        </p>
      )}
    </>
  );
}
