// What is known of the series for which reviewers are sought.
import { groups, sort } from 'd3-array';
import { isSeriesMail, type MailFacts } from '../../assemble/mail-facts.ts';
import type { Person } from '../../mail/person.ts';
import { loadLists } from '../../store/index/messages.ts';
import type { RepositoryRow } from '../../store/landing/repositories.ts';
import { findLastDate } from '../../store/reviewers/history.ts';
import { loadRepositoriesOf, MAX_PATH_LENGTH } from '../../store/reviewers/maintainers.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { loadSeriesMails } from '../read/series-mbox.ts';
import { isCurrentPatch } from '../settle/current-patch.ts';

/** A larger series is judged by this many of its files, taken from each patch in turn. */
const MAX_FILES = 60;

export interface Subject {
  series: number;
  lists: string[];
  sender: string;
  /** Its senders, and the authors of its patches. */
  authors: Person[];
  files: string[];
  /** The linked repositories that it is for. */
  repositories: RepositoryRow[];
  /** Only what happened before this time is looked at. */
  before: number;
  /** The latest mail of its lists by then. Ages count from it, so that an imported archive stays as it was. */
  latest: number;
}

export function filesOf(facts: MailFacts): string[] {
  const files = isSeriesMail(facts) ? facts.seriesPart.files : [];
  return files.filter((path) => path.length <= MAX_PATH_LENGTH && !path.includes('\0'));
}

export function authorsOf(facts: MailFacts): Person[] {
  return isSeriesMail(facts) ? [facts.from, facts.seriesPart.author] : [facts.from];
}

export async function describeSubject(db: Database, row: MessageRow, before: number): Promise<Subject> {
  const mails = await loadSeriesMails(db, row);
  const series = row.series ?? row.id;
  const patches = mails.filter(isCurrentPatch);
  const ids = patches.map((patch) => patch.row.id);
  const lists = [...new Set((await loadLists(db, [series, ...ids])).map(({ list }) => list))];
  const places = patches.flatMap(({ facts }) => filesOf(facts).map((path, at) => ({ path, at })));
  const authors = mails.flatMap(({ facts }) => authorsOf(facts));
  return {
    series,
    lists,
    sender: (mails[0]?.row ?? row).sender,
    authors: groups(authors, ({ name, email }) => `${name} ${email}`).flatMap(([, [first]]) => first ?? []),
    files: [...new Set(sort(places, ({ at }) => at).map(({ path }) => path))].slice(0, MAX_FILES),
    repositories: await loadRepositoriesOf(db, series),
    before,
    latest: await findLastDate(db, lists, before),
  };
}
