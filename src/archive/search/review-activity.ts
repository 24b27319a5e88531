// How quickly a list reviews and lands its series, and who does the work. docs/reviewers.md defines each figure.
import { bisectLeft, greatest, group, groups, max, min, quantile, range, rollup, sort } from 'd3-array';
import { UnionFind } from '../../assemble/union-find.ts';
import { judgingSeries } from '../../query/series-terms.ts';
import { withKnownLists } from '../../query/tree.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { loadFacts } from '../../store/index/messages.ts';
import { loadListNames } from '../../store/read/lists.ts';
import type { Database } from '../../store/schema.ts';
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
import { fullNameOf } from '../people/same-name.ts';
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

/** Joins the addresses that have an alias or a name in common. `mails` gives one mail from each address. */
async function loadPeople(db: Database, mails: Map<string, number>) {
  const [aliases, facts] = [await loadAliases(db), await loadFacts(db, mails.values())];
  const fromOf = (sender: string) => facts.get(mails.get(sender) ?? 0)?.from ?? { name: null, email: null };
  const people = new UnionFind();
  for (const sender of mails.keys()) {
    people.join(sender, aliases.personOf(sender));
    people.join(sender, fullNameOf(fromOf(sender)) ?? sender);
  }
  return { fromOf, personOf: (sender: string) => people.leaderOf(sender) };
}

async function readLoads(
  store: Store,
  answers: SeriesAnswers[],
  open: Set<number>,
  { fromOf, personOf }: Awaited<ReturnType<typeof loadPeople>>,
): Promise<ReviewerLoad[]> {
  const people = groups(answers, ({ sender }) => personOf(sender)).map(([, own]) => ({
    series: [...new Set(own.map(({ series }) => series))],
    address:
      greatest(groups(own.map(({ sender }) => sender).sort(), String), ([, same]) => same.length)?.[0] ?? '',
  }));
  const loads: ReviewerLoad[] = [];
  for (const { series, address } of sort(
    people,
    (each) => -each.series.length,
    (each) => each.address,
  )) {
    if (loads.length === MAX_REVIEWERS) break;
    if (await isListAddress(store, address)) continue;
    const { name, email } = fromOf(address);
    const stillOpen = series.filter((id) => open.has(id));
    loads.push({ name, email: email && address, series: series.length, open: stillOpen.length });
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
  const series = (await loadSeriesTimes(store, query)).filter(({ sent }) => sent > 0 && sent <= now);
  if (series.length === 0) return { months: [], reviewers: [], until: null };
  const replies = await loadSeriesAnswers(store, query, now);
  const people = await loadPeople(
    store.read,
    new Map([
      ...series.map((each) => [each.sender, each.series] as const),
      ...replies.map(({ sender, reply }) => [sender, reply] as const),
    ]),
  );
  const authors = new Map(series.map((each) => [each.series, people.personOf(each.sender)]));
  const answers = replies.filter(
    (each) => authors.has(each.series) && authors.get(each.series) !== people.personOf(each.sender),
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
  const recent = answers.filter(({ last }) => last > until - RECENT_MS);
  const open = new Set(series.flatMap((each) => (each.waiting_on ? each.series : [])));
  return { months, reviewers: await readLoads(store, recent, open, people), until: toIso(until) };
}
