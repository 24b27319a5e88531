import { formatAge } from '../../archive/phrases/age.ts';
import {
  RECENT_DAYS,
  type ReviewActivity,
  type ReviewMonth,
  type Waits,
} from '../../archive/search/review-activity.ts';
import type { Links } from '../links.ts';
import { PersonLink } from './components.tsx';
import { countAxis, hoursAxis, LineChart, type Line } from './line-chart.tsx';

const formatHours = (hours: number | null) => (hours === null ? '–' : formatAge(hours * 3_600_000));
const formatNumber = (count: number) => count.toLocaleString('en');

function describeWaits({ series, medianHours, p90Hours }: Waits): string {
  return series === 0
    ? 'no series'
    : `median ${formatHours(medianHours)}, nine in ten within ${formatHours(p90Hours)} (${formatNumber(series)} series)`;
}

interface WaitsProps {
  heading: string;
  note: string;
  months: ReviewMonth[];
  of: 'firstReview' | 'landing';
  /** Stands in for a chart with nothing in it. */
  none: string;
}

function WaitsChart({ heading, note, months, of, none }: WaitsProps) {
  const waits = months.map((month) => month[of]);
  const latest = months.findLast((month) => month[of].series > 0);
  const lines: [Line, Line] = [
    { name: 'Median', values: waits.map(({ medianHours }) => medianHours) },
    { name: 'Nine in ten', values: waits.map(({ p90Hours }) => p90Hours) },
  ];
  return (
    <section>
      <h2>{heading}</h2>
      <p class="quiet">{latest ? note : none}</p>
      {latest && (
        <LineChart
          label={`${heading}, by month. In ${latest.month}: ${describeWaits(latest[of])}`}
          months={months.map(({ month }) => month)}
          lines={lines}
          axis={hoursAxis(lines)}
          describe={(at) => describeWaits(waits[at] ?? latest[of])}
        />
      )}
    </section>
  );
}

function QueueChart({ months }: { months: ReviewMonth[] }) {
  const lines: [Line, Line] = [
    { name: `Sent in the ${RECENT_DAYS} days before`, values: months.map(({ openRecent }) => openRecent) },
    { name: 'All open series', values: months.map(({ open }) => open) },
  ];
  const descriptions = months.map(
    ({ open, openRecent }) => `${formatNumber(open)} open, ${formatNumber(openRecent)} of them recent`,
  );
  return (
    <section>
      <h2>Size of the queue</h2>
      <p class="quiet">The series that were open at the end of each month.</p>
      <LineChart
        label={`Size of the queue, by month. In ${months.at(-1)?.month}: ${descriptions.at(-1)}`}
        months={months.map(({ month }) => month)}
        lines={lines}
        axis={countAxis(lines)}
        describe={(at) => descriptions[at] ?? ''}
      />
    </section>
  );
}

function Loads({ activity: { reviewers, until }, links }: { activity: ReviewActivity; links: Links }) {
  const widthOf = (count: number) => `${((100 * count) / (reviewers[0]?.series ?? 1)).toFixed(1)}%`;
  return (
    <section>
      <h2>Load of each reviewer</h2>
      <p class="quiet">
        {reviewers.length > 0 ? 'The series that each answered' : 'Nobody answered a series'} in the{' '}
        {RECENT_DAYS} days up to {until?.slice(0, 10)}.
      </p>
      {reviewers.length > 0 && (
        <table class="numbers loads">
          <thead>
            <tr>
              <th>Reviewer</th>
              <td />
              <th>Series</th>
              <th>Still open</th>
            </tr>
          </thead>
          <tbody>
            {reviewers.map((reviewer) => (
              <tr>
                <th scope="row">
                  <PersonLink person={reviewer} links={links} />
                </th>
                <td>
                  <svg aria-hidden="true">
                    <rect width={widthOf(reviewer.series)} height="100%" />
                    <rect class="open" width={widthOf(reviewer.open)} height="100%" />
                  </svg>
                </td>
                <td>{formatNumber(reviewer.series)}</td>
                <td>{formatNumber(reviewer.open)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </section>
  );
}

const COLUMNS: [string, (month: ReviewMonth) => string][] = [
  ['Sent', ({ sent }) => formatNumber(sent)],
  ['Of those, reviewed', ({ firstReview }) => formatNumber(firstReview.series)],
  ['First review, median', ({ firstReview }) => formatHours(firstReview.medianHours)],
  ['First review, nine in ten', ({ firstReview }) => formatHours(firstReview.p90Hours)],
  ['Landed', ({ landing }) => formatNumber(landing.series)],
  ['Landing, median', ({ landing }) => formatHours(landing.medianHours)],
  ['Landing, nine in ten', ({ landing }) => formatHours(landing.p90Hours)],
  ['Open', ({ open }) => formatNumber(open)],
  ['Open and recent', ({ openRecent }) => formatNumber(openRecent)],
];

function MonthTable({ months }: { months: ReviewMonth[] }) {
  return (
    <details class="by-month">
      <summary>The figures of each month</summary>
      <div role="region" aria-label="The figures of each month" tabindex={0}>
        <table class="numbers">
          <thead>
            <tr>
              <th>Month</th>
              {COLUMNS.map(([name]) => (
                <th>{name}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {months.toReversed().map((month) => (
              <tr>
                <th scope="row">{month.month}</th>
                {COLUMNS.map(([, format]) => (
                  <td>{format(month)}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </details>
  );
}

/** `charted` names the months that are drawn, which leaves out those of wrong dates. */
export function ReviewCharts(props: { activity: ReviewActivity; charted: Set<string>; links: Links }) {
  const months = props.activity.months.filter(({ month }) => props.charted.has(month));
  if (months.length === 0) return null;
  return (
    <>
      <div class="plots">
        <WaitsChart
          heading="Time to the first review"
          note="From a series to the first answer by someone else, by the month it was sent."
          none="No series has had an answer."
          months={months}
          of="firstReview"
        />
        <WaitsChart
          heading="Time to landing"
          note="From the first version to the last commit, by the month it landed."
          none="No series is known to have landed. A linked repository shows which have."
          months={months}
          of="landing"
        />
        <QueueChart months={months} />
        <Loads {...props} />
      </div>
      <MonthTable months={months} />
    </>
  );
}
