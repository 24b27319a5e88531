import type { Month } from '../../archive/search/activity.ts';
import { formatCount } from '../../archive/phrases/count.ts';
import type { Links } from '../links.ts';

const MAX_MONTHS = 120;
const MIN_MONTHS = 12;
const HEIGHT = 100;
const MONTH_WIDTH = 10;
const BAR_MARGIN = 1;
/** This share of mail is ignored at each end, so that a few wrong dates do not stretch the chart. */
const OUTLIER_SHARE = 0.002;

function monthNumber(month: string): number {
  return Number(month.slice(0, -3)) * 12 + Number(month.slice(-2)) - 1;
}

function chartedMonths(months: Month[]): Month[] {
  const total = months.reduce((sum, { messages }) => sum + messages, 0);
  const firstMonthPastOutliers = (ordered: Month[]) => {
    let passed = 0;
    return monthNumber(
      ordered.find(({ messages }) => (passed += messages) > total * OUTLIER_SHARE)?.month ?? '',
    );
  };
  const last = firstMonthPastOutliers(months.toReversed());
  const length = Math.min(MAX_MONTHS, Math.max(MIN_MONTHS, last - firstMonthPastOutliers(months) + 1));
  const byNumber = new Map(months.map((month) => [monthNumber(month.month), month]));
  return Array.from({ length }, (_, at) => {
    const number = last - length + 1 + at;
    return (
      byNumber.get(number) ?? {
        month: `${Math.floor(number / 12)}-${String((number % 12) + 1).padStart(2, '0')}`,
        messages: 0,
        patches: 0,
      }
    );
  });
}

/** Mail by month. Each bar leads to its month's mail. */
export function ActivityChart({ months, links, q = '' }: { months: Month[]; links: Links; q?: string }) {
  if (months.length === 0) return null;
  const charted = chartedMonths(months);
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
