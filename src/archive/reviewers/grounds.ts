// How much each ground speaks for a person, and how that is said.
import { rollup, sum } from 'd3-array';
import type { Aliases } from '../../assemble/aliases.ts';
import { loadMaintainersOf } from '../../store/reviewers/maintainers.ts';
import type { Database } from '../../store/schema.ts';
import { formatCount } from '../phrases/count.ts';
import { isPublished } from '../settle/published.ts';
import type { Ground, Work } from './evidence.ts';
import type { Subject } from './subject.ts';

export const REASON_CODES = [
  'maintainer',
  'reviewer',
  'revision',
  'files',
  'commits',
  'folders',
  'author',
  'list',
  'catch-all',
] as const;

export interface Reason {
  code: (typeof REASON_CODES)[number];
  text: string;
}

export interface Support extends Reason {
  /** The key of a person, as `Aliases.personOf` gives it. */
  person: string;
  score: number;
  /** How a published MAINTAINERS file names them. */
  listed?: { name: string | null; email: string };
}

/** The score of someone who did all the work of a ground. */
const WEIGHTS: Record<Ground, number> = {
  revision: 3,
  files: 1,
  commits: 0.5,
  folders: 0.7,
  author: 1,
  list: 1,
};
/** The project chose these people. One who is named only for the whole tree comes after all others. */
const LISTED_WEIGHTS = { maintainer: 3, reviewer: 2.5, 'catch-all': 0.001 };
/** This much unknown work is added to a ground's, so that one old series does not count as all of it. */
const DOUBT = 0.5;
const MAX_SECTIONS = 20;

const recent = (count: number) => formatCount(count, 'recent series', 'recent series');
const PHRASES: Record<Ground, (count: number) => string> = {
  revision: (count) => `reviewed ${formatCount(count, 'version')} of this series`,
  files: (count) => `reviewed ${recent(count)} for these files`,
  commits: (count) => `committed or reviewed ${formatCount(count, 'recent commit')} to these files`,
  folders: (count) => `reviewed ${recent(count)} for these folders`,
  author: (count) => `reviewed ${recent(count)} by this author`,
  list: (count) => `reviewed ${recent(count)} on the list`,
};

/** Gives each person their share of the work on each ground. */
export function weighWork(evidence: Record<Ground, Work[]>): Support[] {
  return (Object.keys(WEIGHTS) as Ground[]).flatMap((code) => {
    const works = evidence[code].filter(({ people, weight }) => people.size > 0 && weight > 0);
    const total = sum(works, ({ weight }) => weight) + DOUBT;
    const shares = rollup(
      works.flatMap(({ people, weight }) => [...people].map((person) => ({ person, weight }))),
      (own) => ({
        score: (WEIGHTS[code] * sum(own, ({ weight }) => weight)) / total,
        text: PHRASES[code](own.length),
      }),
      ({ person }) => person,
    );
    return [...shares].map(([person, share]) => ({ person, code, ...share }));
  });
}

/** Gives each person that MAINTAINERS names their best section. Nothing is quoted from an unpublished file. */
export async function weighMaintainers(db: Database, subject: Subject, aliases: Aliases): Promise<Support[]> {
  const { repositories, files } = subject;
  const ids = repositories.map(({ id }) => id);
  const published = new Set(repositories.filter(isPublished).map(({ id }) => id));
  const best = new Map<string, Support>();
  const rows = await loadMaintainersOf(db, ids, files, MAX_SECTIONS);
  for (const { repository, title, role, name, address, specificity, ...covered } of rows) {
    const isShown = published.has(repository);
    const code = specificity === 0 ? 'catch-all' : role;
    const others = covered.files > 1 ? ` and ${formatCount(covered.files - 1, 'other file')}` : '';
    const what = code === 'catch-all' ? 'the project as a whole' : covered.path + others;
    const section = isShown && title ? ` (${title} in MAINTAINERS)` : '';
    const closeness = specificity / (rows[0]?.specificity || 1);
    const support: Support = {
      person: aliases.personOf(address),
      code,
      text: `${role === 'maintainer' ? 'maintains' : 'is a named reviewer of'} ${what}${section}`,
      score: (LISTED_WEIGHTS[code] * (1 + closeness + (2 * covered.files) / files.length)) / 4,
      ...(isShown && { listed: { name, email: address } }),
    };
    if (support.score > (best.get(support.person)?.score ?? 0)) best.set(support.person, support);
  }
  return [...best.values()];
}
