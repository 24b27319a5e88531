import type { Month } from '../../archive/search/activity.ts';
import { formatCount } from '../../archive/phrases/count.ts';
import type { Links } from '../links.ts';
import { chartedMonths } from './charted-months.ts';

const HEIGHT = 100;
const MONTH_WIDTH = 10;
const BAR_MARGIN = 1;

/** Mail by month. Each bar leads to its month's mail. */
export function ActivityChart({ months, links, q = '' }: { months: Month[]; links: Links; q?: string }) {
  const charted = chartedMonths(months, Date.now());
  if (charted.length === 0) return null;
  const peak = Math.max(...charted.map(({ messages }) => messages));
  const bar = (name: string, at: number, count: number) => (
    <rect
      class={name}
      x={at * MONTH_WIDTH + BAR_MARGIN}
      width={MONTH_WIDTH - 2 * BAR_MARGIN}
      y={HEIGHT * (1 - count / peak)}
      height={(HEIGHT * count) / peak}
    />
  );
  return (
    <figure class="chart">
      <svg
        viewBox={`0 0 ${charted.length * MONTH_WIDTH} ${HEIGHT}`}
        preserveAspectRatio="none"
        role="group"
        aria-label="Mail by month"
      >
        {charted.map(
          ({ month, messages, patches }, at) =>
            messages > 0 && (
              <a href={links.search({ q: `${q} d:${month}`.trim() })} tabindex={-1}>
                <title>{`${month}: ${formatCount(messages, 'mail')}, ${formatCount(patches, 'patch', 'patches')}`}</title>
                {bar('mails', at, messages)}
                {bar('patches', at, patches)}
              </a>
            ),
        )}
      </svg>
      <figcaption>
        <span>{charted[0]?.month}</span>
        <span>
          <i class="patches" /> patches <i class="mails" /> other mail · peak {peak.toLocaleString('en')} a
          month
        </span>
        <span>{charted.at(-1)?.month}</span>
      </figcaption>
    </figure>
  );
}
