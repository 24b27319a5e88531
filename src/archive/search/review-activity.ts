// How quickly a list reviews and lands its series, and who does the work. docs/reviewers.md defines each figure.
import { bisectLeft, greatest, group, max, min, quantile, range, rollup, sort } from 'd3-array';
import { judgingSeries } from '../../query/series-terms.ts';
import { withKnownLists } from '../../query/tree.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { loadFacts } from '../../store/index/messages.ts';
import { loadListNames } from '../../store/read/lists.ts';
import {
  loadRevisionDates,
  loadSeriesAnswers,
  loadSeriesTimes,
  type SeriesAnswers,
  type SeriesTimes,
} from '../../store/search/series-times.ts';
import { DAY_MS, HOUR_MS } from '../../store/time.ts';
import { loadAliases } from '../people/aliases.ts';
import { isListAddress } from '../people/list-address.ts';
import { toIso } from '../phrases/time.ts';
import { parseListQuery } from './search.ts';

export const RECENT_DAYS = 90;
const RECENT_MS = RECENT_DAYS * DAY_MS;
const MAX_REVIEWERS = 15;

/** Times in hours, which are null if `series` is 0. */
export interface Waits {
  series: number;
  medianHours: number | null;
  /** Nine in ten took no longer. */
  p90Hours: number | null;
}

export interface ReviewMonth {
  /** The month in UTC, such as 2019-03. */
  month: string;
  sent: number;
  /** Of the series that were sent in it. */
  firstReview: Waits;
  /** Of the series that landed in it. */
  landing: Waits;
  /** The queue at its end, and how much of that was sent recently. */
  open: number;
  openRecent: number;
}

export interface ReviewerLoad {
  name: string | null;
  email: string | null;
  /** How many series they answered recently, and how many of those are still open. */
  series: number;
  open: number;
}

export interface ReviewActivity {
  months: ReviewMonth[];
  reviewers: ReviewerLoad[];
  /** The end of the time that `reviewers` covers. */
  until: string | null;
}

function monthOf(time: number): number {
  const date = new Date(time);
  return 12 * date.getUTCFullYear() + date.getUTCMonth();
}

const startOf = (month: number) => Date.UTC(Math.floor(month / 12), month % 12);

function summariseWaits(waits: { from: number; to: number }[] = []): Waits {
  // A sender's clock can put an answer before its question.
  const hours = waits.map(({ from, to }) => Math.max(0, to - from) / HOUR_MS);
  const at = (share: number) => (hours.length > 0 ? Number(quantile(hours, share)?.toFixed(2)) : null);
  return { series: hours.length, medianHours: at(0.5), p90Hours: at(0.9) };
}

/** Returns a function that counts the series that were open at a time, and were no older than `maxAge`. */
function countOpen(series: SeriesTimes[], maxAge = Infinity): (time: number) => number {
  const spans = series.map(({ sent, closed, waiting_on }) => ({
    sent,
    ended: Math.min(sent + maxAge, waiting_on ? Infinity : Math.max(sent, closed ?? sent)),
  }));
  const starts = Float64Array.from(spans, ({ sent }) => sent).sort();
  const ends = Float64Array.from(spans, ({ ended }) => ended).sort();
  return (time) => bisectLeft(starts, time) - bisectLeft(ends, time);
}

/** When the first version of each revised series was sent. The links must come oldest first. */
function findFirstVersions(links: { later: number; earlier: number; sent: number }[]): Map<number, number> {
  const firstSent = new Map<number, number>();
  for (const { later, earlier, sent } of links.filter((link) => link.sent > 0))
    firstSent.set(later, Math.min(firstSent.get(later) ?? sent, firstSent.get(earlier) ?? sent));
  return firstSent;
}

async function readLoads(
  store: Store,
  people: SeriesAnswers[][],
  open: Set<number>,
): Promise<ReviewerLoad[]> {
  const counted = people.map((own) => ({
    series: [...new Set(own.map(({ series }) => series))],
    latest: greatest(own, ({ last }) => last),
  }));
  const loads: ReviewerLoad[] = [];
  for (const { series, latest } of sort(
    counted,
    (each) => -each.series.length,
    (each) => each.latest?.sender,
  )) {
    if (loads.length === MAX_REVIEWERS) break;
    if (!latest || (await isListAddress(store, latest.sender))) continue;
    const from = (await loadFacts(store.read, [latest.reply])).get(latest.reply)?.from;
    loads.push({
      name: from?.name ?? null,
      email: from?.email?.toLowerCase() ?? null,
      series: series.length,
      open: series.filter((id) => open.has(id)).length,
    });
  }
  return loads;
}

/** The figures of the series that match a query, for each month from the first of them to the last that had work. */
export async function readReviewActivity(
  store: Store,
  { q, list }: { q: string; list?: string },
): Promise<ReviewActivity> {
  const now = Date.now();
  const query = judgingSeries(withKnownLists(parseListQuery(q, list), await loadListNames(store.read)));
  const aliases = await loadAliases(store.read);
  const series = (await loadSeriesTimes(store, query)).filter(({ sent }) => sent > 0 && sent <= now);
  if (series.length === 0) return { months: [], reviewers: [], until: null };
  const authors = new Map(series.map((each) => [each.series, aliases.personOf(each.sender)]));
  const answers = (await loadSeriesAnswers(store, query, now)).filter(
    (each) => authors.has(each.series) && authors.get(each.series) !== aliases.personOf(each.sender),
  );
  const firstAnswers = rollup(
    answers,
    (own) => min(own, ({ first }) => first),
    (each) => each.series,
  );
  const firstVersions = findFirstVersions(await loadRevisionDates(store, query));

  const reviews = series.flatMap(({ series: id, sent }) => {
    const to = firstAnswers.get(id);
    return to === undefined ? [] : { from: sent, to };
  });
  const landings = series.flatMap(({ series: id, sent, state, landed }) =>
    state === 'accepted' && landed !== null && landed <= now
      ? { from: firstVersions.get(id) ?? sent, to: Math.max(sent, landed) }
      : [],
  );
  const sentIn = group(series, ({ sent }) => monthOf(sent));
  const reviewsIn = group(reviews, ({ from }) => monthOf(from));
  const landingsIn = group(landings, ({ to }) => monthOf(to));
  const [openAt, recentAt] = [countOpen(series), countOpen(series, RECENT_MS)];
  const until = max([...series.map(({ sent }) => sent), ...answers.map(({ last }) => last)]) ?? now;
  const lastMonth = max([monthOf(until), ...landingsIn.keys()]) ?? 0;
  const months = range(min(sentIn.keys()) ?? 0, lastMonth + 1).map((month) => {
    const end = Math.min(startOf(month + 1), now + 1);
    return {
      month: toIso(startOf(month)).slice(0, 7),
      sent: sentIn.get(month)?.length ?? 0,
      firstReview: summariseWaits(reviewsIn.get(month)),
      landing: summariseWaits(landingsIn.get(month)),
      open: openAt(end),
      openRecent: recentAt(end),
    };
  });
  const people = group(
    answers.filter(({ last }) => last > until - RECENT_MS),
    ({ sender }) => aliases.personOf(sender),
  );
  const open = new Set(series.flatMap((each) => (each.waiting_on ? each.series : [])));
  return { months, reviewers: await readLoads(store, [...people.values()], open), until: toIso(until) };
}
