import { max, sum } from 'd3-array';
import type { Month } from '../../archive/search/activity.ts';

const MAX_MONTHS = 120;
const MIN_MONTHS = 12;
/** A silence of more than this many months ends a period of activity. */
const LONG_SILENCE_MONTHS = 24;
/** A period with at most this share of the busiest one's mail, or with a single mail, is taken for wrong dates. */
const STRAY_SHARE = 0.01;
/** This share of mail is ignored at the start, so that a few wrong dates do not stretch the chart. */
const OUTLIER_SHARE = 0.002;

const countMail = (months: Month[]) => sum(months, ({ messages }) => messages);

function numberOf({ month }: Pick<Month, 'month'>): number {
  return Number(month.slice(0, -3)) * 12 + Number(month.slice(-2)) - 1;
}

function withoutStrayPeriods(months: Month[]): Month[] {
  const periods: Month[][] = [];
  for (const [at, month] of months.entries()) {
    const before = months[at - 1];
    if (before && numberOf(month) - numberOf(before) <= LONG_SILENCE_MONTHS) periods.at(-1)?.push(month);
    else periods.push([month]);
  }
  const busiest = max(periods, countMail) ?? 0;
  const isReal = (mails: number) => mails === busiest || mails > Math.max(1, STRAY_SHARE * busiest);
  return periods.filter((period) => isReal(countMail(period))).flat();
}

/** The consecutive months that a chart shows, given those that have mail, oldest first. */
export function chartedMonths(months: Month[], now: number): Month[] {
  const thisMonth = numberOf({ month: new Date(now).toISOString().slice(0, 7) });
  const credible = withoutStrayPeriods(months.filter((month) => numberOf(month) <= thisMonth));
  const outliers = countMail(credible) * OUTLIER_SHARE;
  const lastMonth = credible.at(-1);
  if (!lastMonth) return [];
  const last = numberOf(lastMonth);
  const inReach = credible.filter((month) => last - numberOf(month) < MAX_MONTHS);
  let passed = 0;
  const firstMonth = inReach.find(({ messages }) => (passed += messages) > outliers) ?? lastMonth;
  const length = Math.max(MIN_MONTHS, last - numberOf(firstMonth) + 1);
  const byNumber = new Map(months.map((month) => [numberOf(month), month]));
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
