// Whom to ask for a review of a series. docs/reviewers.md gives the rules in words.
import { greatest, groups, sort, sum } from 'd3-array';
import type { Aliases } from '../../assemble/aliases.ts';
import { isBot } from '../../assemble/reply-intent.ts';
import { isTied } from '../../assemble/ties.ts';
import type { Person } from '../../mail/person.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { loadFacts } from '../../store/index/messages.ts';
import { loadTies } from '../../store/index/ties.ts';
import { findLastPost, loadAnswers } from '../../store/reviewers/history.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { DAY_MS } from '../../store/time.ts';
import { loadSeriesStatuses } from '../../store/tracking/turns.ts';
import { loadAliases } from '../people/aliases.ts';
import { isListAddress } from '../people/list-address.ts';
import { fullNameOf } from '../people/same-name.ts';
import { loadSeriesMails } from '../read/series-mbox.ts';
import { gatherEvidence } from './evidence.ts';
import { weighMaintainers, weighWork, type Reason, type Support } from './grounds.ts';
import { describeSubject, type Subject } from './subject.ts';

export const DEFAULT_SUGGESTIONS = 3;
export const MAX_SUGGESTIONS = 10;
/** Only this many of the best are looked up, which leaves room for those who turn out to be unfit. */
const MAX_CANDIDATES = 25;
const MAX_REASONS = 2;
/** Past work counts half once a person has not posted for this long. */
const ABSENCE_MS = 90 * DAY_MS;

export interface Suggestion {
  name: string | null;
  email: string;
  /** The strongest first. */
  reasons: Reason[];
}

export interface Suggestions {
  items: Suggestion[];
  /** Whether it is open, and has had no answer from anyone but its authors. */
  isUnanswered: boolean;
}

interface Candidate extends Omit<Suggestion, 'reasons'> {
  /** The keys of their own addresses, and of those that are tied to them. */
  keys: string[];
  supports: Support[];
  score: number;
}

const haveSameName = (a: Person, b: Person) => fullNameOf(a) !== null && fullNameOf(a) === fullNameOf(b);

/** Any mail can name anyone in a trailer, so only a published MAINTAINERS file vouches for someone who never posted. */
async function toCandidate(db: Database, subject: Subject, aliases: Aliases, supports: Support[]) {
  const addresses = aliases.addressesOf(supports[0]?.person ?? '');
  const posts = [];
  for (const address of addresses) posts.push(await findLastPost(db, address, subject.lists, subject.before));
  const post = greatest(posts, (each) => each?.date);
  const from = post && (await loadFacts(db, [post.id])).get(post.id)?.from;
  const { name, email } = from ?? supports.find(({ listed }) => listed)?.listed ?? {};
  if (!email) return null;
  const presence = 1 / (1 + Math.max(0, subject.latest - (post?.date ?? 0)) / ABSENCE_MS);
  // MAINTAINERS may be out of date too, but it is the project's word.
  const scoreOf = ({ code, score }: Support) =>
    score * (code === 'maintainer' || code === 'reviewer' ? Math.max(0.5, presence) : presence);
  const tied = (await loadTies(db, addresses)).filter(({ confirmation }) => isTied(confirmation));
  return {
    name: name ?? null,
    email: email.toLowerCase(),
    keys: [email, ...tied.map(({ claimed }) => claimed)].map((address) => aliases.personOf(address)),
    supports,
    score: sum(supports, scoreOf),
  };
}

/** Joins the entries of one person under the address that has most to show, so that a borrowed name gains nothing. */
function joinSame(candidates: Candidate[]): Candidate[] {
  const people: Candidate[] = [];
  for (const candidate of sort(candidates, ({ score }) => -score)) {
    const same = people.find(
      (each) => haveSameName(each, candidate) || each.keys.some((key) => candidate.keys.includes(key)),
    );
    if (!same) people.push(candidate);
    else {
      same.keys.push(...candidate.keys);
      same.supports.push(...candidate.supports);
      same.score += candidate.score;
    }
  }
  return people;
}

function toSuggestion({ name, email, supports }: Candidate): Suggestion {
  // That someone is busy on the list is said only if there is little else to say.
  const ranked = sort(supports, ({ code, score }) => (code === 'list' ? 0 : -score));
  const reasons = groups(ranked, ({ code }) => code).flatMap(([code, [first]]) =>
    first ? { code, text: first.text } : [],
  );
  return { name, email, reasons: reasons.slice(0, MAX_REASONS) };
}

interface Request {
  row: MessageRow;
  limit?: number;
  /** Looks only at mail and commits before this time, and answers for a closed series too. */
  before?: number;
}

export async function suggestReviewers(
  store: Store,
  { row, limit = DEFAULT_SUGGESTIONS, before }: Request,
): Promise<Suggestions> {
  const db = store.read;
  // This refuses a mail that is in no series.
  if (row.series === null) await loadSeriesMails(db, row);
  const series = row.series ?? row.id;
  const turn = (await loadSeriesStatuses(db, [series])).get(series)?.waiting_on;
  if (!turn && before === undefined) return { items: [], isUnanswered: false };

  const [subject, aliases] = [await describeSubject(db, row, before ?? Date.now()), await loadAliases(db)];
  const addresses = subject.authors.flatMap(({ email }) => email?.toLowerCase() ?? []);
  const tied = (await loadTies(db, addresses)).filter(({ confirmation }) => isTied(confirmation));
  const authors = new Set(
    [subject.sender, ...addresses, ...tied.map(({ claimed }) => claimed)].map((each) =>
      aliases.personOf(each),
    ),
  );
  const supports = [
    ...(await weighMaintainers(db, subject, aliases)),
    ...weighWork(await gatherEvidence(store, subject, aliases)),
  ].filter(({ person }) => !authors.has(person));
  const best = sort(
    groups(supports, ({ person }) => person),
    ([, own]) => -sum(own, ({ score }) => score),
    ([person]) => person,
  );
  const candidates: Candidate[] = [];
  for (const [, own] of best.slice(0, MAX_CANDIDATES)) {
    const candidate = await toCandidate(db, subject, aliases, own);
    if (!candidate || isBot(candidate) || (await isListAddress(store, candidate.email))) continue;
    const isAuthor =
      candidate.keys.some((key) => authors.has(key)) ||
      subject.authors.some((each) => haveSameName(candidate, each));
    if (!isAuthor) candidates.push(candidate);
  }
  const ranked = sort(
    joinSame(candidates),
    (each) => each.supports.every(({ code }) => code === 'catch-all'),
    ({ score }) => -score,
  );
  const answers = await loadAnswers(db, [series], subject.before);
  return {
    items: ranked.slice(0, limit).map(toSuggestion),
    isUnanswered: answers.every(({ sender }) => authors.has(aliases.personOf(sender))),
  };
}
