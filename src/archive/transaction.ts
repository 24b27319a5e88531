// The one way to write. A writer marks what it touched and reports what it did. Before the commit, one step settles the
// marked series, and the subscribers are told of all changes.
import type { SearchDocument, Store } from '../store/dialect/dialect.ts';
import { logEvents } from './events/event-log.ts';
import { scheduleThanks } from './events/thanks.ts';
import { scheduleBases } from './scheduling/bases.ts';
import { scheduleCommands } from './scheduling/commands.ts';
import { scheduleEpochs } from './scheduling/epochs.ts';
import type { Change } from './settle/changes.ts';
import { deferMarks, takeDeferredMarks } from './settle/deferred.ts';
import { Marks } from './settle/marks.ts';
import { settleSeries } from './settle/settle.ts';
import type { Subscriber, Writing } from './settle/subscriber.ts';

export interface Cause {
  /** False for history, such as old mail or a first sync, which nobody is told of. */
  isNews: boolean;
  by: string | null;
}

export const NEWS: Cause = { isNews: true, by: null };
export const HISTORY: Cause = { isNews: false, by: null };

/** Everything that a use case writes through. All of it is committed together, or none of it. */
export interface Transaction extends Writing, Cause {
  marks(): Marks;
  report(changes: Change[]): void;
  /** Settles now, for a writer that needs the result or the order. Returns the news, which `isNews` can narrow. */
  settle(isNews?: (change: Change) => boolean): Promise<Change[]>;
  /** Leaves the marks of history to `settleDeferred`, or to the next news. */
  defer(): Promise<void>;
  /** Runs and settles a part of the work that has another cause. */
  within<Result>(cause: Cause, work: (tx: Transaction) => Promise<Result>): Promise<Result>;
}

/** An event tells of a series' base, so an outdated one is dropped first. */
const subscribers: Subscriber[] = [
  scheduleBases,
  scheduleEpochs,
  scheduleCommands,
  logEvents,
  scheduleThanks,
];

export function subscribe(subscriber: Subscriber): void {
  subscribers.push(subscriber);
}

async function settleAndTell(
  writing: Writing,
  marks: Marks,
  reported: Change[],
  by: string | null,
  isNews: (change: Change) => boolean,
): Promise<Change[]> {
  if (marks.isEmpty && reported.length === 0) return [];
  const settled = await settleSeries(writing.db, marks, reported);
  const news = settled.changes.filter(isNews);
  for (const subscriber of subscribers) await subscriber(writing, { ...settled, news, by });
  return news;
}

export async function settleDeferred(writing: Writing): Promise<void> {
  const marks = await takeDeferredMarks(writing.db);
  if (marks) await settleAndTell(writing, marks, [], null, () => false);
}

async function run<Result>(writing: Writing, cause: Cause, work: (tx: Transaction) => Promise<Result>) {
  // Otherwise what follows from history would pass for news.
  if (cause.isNews) await settleDeferred(writing);
  let [marks, reported] = [new Marks(), [] as Change[]];
  const tx: Transaction = {
    ...writing,
    ...cause,
    marks: () => marks,
    report: (changes) => void (reported = reported.concat(changes)),
    settle(isNews = () => true) {
      const taken = [marks, reported] as const;
      [marks, reported] = [new Marks(), []];
      return settleAndTell(writing, ...taken, cause.by, (change) => cause.isNews && isNews(change));
    },
    async defer() {
      await deferMarks(writing.db, marks);
      marks = new Marks();
    },
    async within(inner, part) {
      await tx.settle();
      return run(writing, inner, part);
    },
  };
  const result = await work(tx);
  await tx.settle();
  return result;
}

/** Runs work under the archive's write lock. Do slow work, such as parsing, before calling this. See `Store` for `likely`. */
export function inTransaction<Result>(
  store: Store,
  work: (tx: Transaction) => Promise<Result>,
  cause = NEWS,
  likely: SearchDocument[] = [],
): Promise<Result> {
  return store.write((db, fullText) => run({ db, fullText, now: Date.now() }, cause, work), likely);
}
