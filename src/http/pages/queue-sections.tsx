import type { ComponentProps } from 'preact';
import { formatCount } from '../../archive/phrases/count.ts';
import { describeSilence } from '../../archive/phrases/silence.ts';
import { PARTY_HEADINGS } from '../../archive/read/series-phrases.ts';
import type { QueueOverview, QueuePart, TURNS } from '../../archive/search/queue-overview.ts';
import type { Links } from '../links.ts';
import { SeriesTable } from './series-table.tsx';

export type Party = (typeof TURNS)[number];

interface SectionsProps extends Pick<ComponentProps<typeof SeriesTable>, 'links' | 'hasCheckboxes'> {
  queue: QueueOverview;
  /** The query that the queue was read with. */
  q: string;
  /** The sections in their order, each with its heading. */
  headings?: Record<Party, string>;
}

export function linkToPart(
  links: Links,
  view: QueuePart,
  { q, turn, cursor }: { q: string; turn?: Party; cursor?: string },
): string {
  return links.search({ view, ...(turn && { turn }), ...(q && { q }), ...(cursor && { cursor }) });
}

interface SilentProps extends Pick<SectionsProps, 'queue' | 'q' | 'links'> {
  turn: Party;
  /** Names the turn, under a table that mixes turns. */
  showsTurn?: boolean;
}

/** Stands for the silent series of one turn. */
export function SilentLink({ queue, q, links, turn, showsTurn }: SilentProps) {
  return queue.silent[turn] === 0 ? null : (
    <p class="folded">
      {showsTurn && `${PARTY_HEADINGS[turn]}: `}
      <a href={linkToPart(links, 'silent', { q, turn })}>
        {formatCount(queue.silent[turn], 'silent series', 'silent series')}
      </a>
      , still open with {describeSilence(queue)}.
    </p>
  );
}

/** Stands for the series that a reply says were applied, withdrawn or made needless. */
export function FinishedLink({ queue, q, links }: Pick<SectionsProps, 'queue' | 'q' | 'links'>) {
  return queue.counts.finished === 0 ? null : (
    <p class="folded">
      <a href={linkToPart(links, 'finished', { q })}>
        {formatCount(queue.counts.finished, 'series', 'series')} said to be finished
      </a>
      , still open until a commit or a maintainer confirms that.
    </p>
  );
}

/** How many series a heading or a figure stands for, besides those that it counts. */
export const andSilent = (count: number) => count > 0 && ` and ${count.toLocaleString('en')} silent`;

/** A table for each turn, with a link to its silent series. */
export function QueueSections({ queue, q, links, hasCheckboxes, headings = PARTY_HEADINGS }: SectionsProps) {
  const { counts, silent, rows } = queue;
  return (
    <>
      {(Object.keys(headings) as Party[]).map((party) => (
        <section class={`turn ${party}`} id={party}>
          <h2>
            {headings[party]}{' '}
            <small>
              {counts[party].toLocaleString('en')}
              {andSilent(silent[party])}
            </small>
          </h2>
          {counts[party] === 0 ? (
            silent[party] === 0 && <p class="quiet">Nothing waits here.</p>
          ) : (
            <SeriesTable rows={rows[party]} links={links} hasCheckboxes={hasCheckboxes} />
          )}
          {counts[party] > rows[party].length && (
            <p>
              <a href={linkToPart(links, party, { q })}>Show all {counts[party].toLocaleString('en')}</a>
            </p>
          )}
          <SilentLink queue={queue} q={q} links={links} turn={party} />
        </section>
      ))}
      <FinishedLink queue={queue} q={q} links={links} />
    </>
  );
}
