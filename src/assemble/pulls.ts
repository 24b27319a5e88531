// What is kept of a pull request, and which later one supersedes it.
import { greatest } from 'd3-array';
import type { Analysis } from '../patch/analyse.ts';
import { isFromItsSender } from '../patch/report.ts';
import { readPullContents, type PullContents } from '../patch/shortlog.ts';
import { normaliseTitle } from '../patch/similarity.ts';

export interface PullFacts extends PullContents {
  title: string;
  version: number;
  url: string | null;
  isFromItsSender: boolean;
}

/** A pull request, with where it came from and the Message-IDs of its ancestors. */
export interface SentPull {
  messageId: string;
  origin: string;
  date: number;
  references: string[];
  pull: PullFacts;
}

/** A request that is sent again comes within days. Maintainers use one title for years. */
export const MAX_PULL_REVISION_WAIT_MS = 30 * 24 * 3600 * 1000;
const MAX_TITLE_LENGTH = 1000;
/** After "for", it names a release. */
const TRAILING_VERSION = /(?<! for) (?:v|take )(\d)$/;

export function pullFactsOf(analysis: Analysis): PullFacts {
  const { subject, pull, mail } = analysis;
  return {
    title: normaliseTitle(subject.title.slice(0, MAX_TITLE_LENGTH)),
    version: subject.version ?? Number(TRAILING_VERSION.exec(normaliseTitle(subject.title))?.[1] ?? 1),
    url: pull?.url ?? null,
    isFromItsSender: isFromItsSender(mail),
    ...readPullContents(analysis),
  };
}

const topicOf = ({ pull }: SentPull) => pull.title.replace(TRAILING_VERSION, '');

/** "Take 2" is also what maintainers call the next batch, which has other commits. */
function mayOverlap({ shortlog: one }: PullFacts, { shortlog: other }: PullFacts): boolean {
  const titles = new Set(one.map(({ title }) => title));
  return one.length === 0 || other.length === 0 || other.some(({ title }) => titles.has(title));
}

/**
 * Maps each superseded pull request to the first that revises it. A new version revises its sender's last request that
 * it answers, or that has its title. `pulls` must be sorted by date.
 */
export function findPullRevisions<Pull extends SentPull>(pulls: Pull[]): Map<string, Pull> {
  const revisers = new Map<string, Pull>();
  const [byId, byTopic] = [new Map<string, Pull>(), new Map<string, Pull>()];
  for (const later of pulls) {
    const topic = `${later.origin} ${topicOf(later)}`;
    const related = [byTopic.get(topic), ...later.references.map((id) => byId.get(id))].flatMap((each) =>
      each?.origin === later.origin &&
      later.date - each.date <= MAX_PULL_REVISION_WAIT_MS &&
      mayOverlap(each.pull, later.pull)
        ? each
        : [],
    );
    const earlier = greatest(related, ({ date }) => date);
    if (earlier && earlier.pull.version < later.pull.version && !revisers.has(earlier.messageId))
      revisers.set(earlier.messageId, later);
    byId.set(later.messageId, later);
    byTopic.set(topic, later);
  }
  return revisers;
}
