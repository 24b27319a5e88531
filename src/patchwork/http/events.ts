import { CATEGORIES, findSubject, type EventListing } from '../events/read.ts';
import { findProject } from '../model/projects.ts';
import { findUser } from '../model/users.ts';
import type { Database } from '../../store/schema.ts';
import type { Context } from '../../http/context.ts';
import { parseId, type AddRoute, type Call } from './route.ts';
import { parseTime, resolve } from './filters.ts';
import { answerPage, orderOf } from './paging.ts';

type Filter = EventListing['filter'];

/** Patchwork has comments among its events from this version on. */
const COMMENTS_SINCE = 1.3;

/** Events a microsecond apart are different ones, and `parseTime` stops at milliseconds. */
function parseMicroseconds(values: string[] | undefined): number | undefined {
  const typed = values?.at(-1);
  if (typed === undefined) return undefined;
  return parseTime(typed) * 1000 + Number((/\.\d{3}(\d{1,3})/.exec(typed)?.[1] ?? '').padEnd(3, '0'));
}

async function filterOf(db: Database, { root, query }: Call): Promise<Filter> {
  const [since, before] = [parseMicroseconds(query.since), parseMicroseconds(query.before)];
  const subjects: Filter['subjects'] = [];
  for (const kind of ['series', 'patch', 'cover'] as const) {
    const anyOf = await resolve(query, kind, (typed) => findSubject(db, kind, parseId(typed) ?? 0));
    if (anyOf) subjects.push(anyOf);
  }
  const known = CATEGORIES.filter(
    (category) => root.version >= COMMENTS_SINCE || !category.includes('-comment-'),
  );
  const categories = known.filter((category) => query.category?.includes(category) ?? true);
  return {
    ...(Number.isNaN(since) || Number.isNaN(before) ? { before: 0 } : { since, before }),
    subjects,
    categories,
    lists: await resolve(query, 'project', (typed) => findProject(db, typed)),
    actors: await resolve(query, 'actor', (typed) => findUser(db, typed)),
  };
}

export function eventRoutes(route: AddRoute, { store, reads }: Context): void {
  route('GET', '/events', {}, async (call) => {
    const { root, query, reply } = call;
    const filter = await filterOf(store.read, call);
    // Ids and dates rise together, so either gives the same order.
    const isDescending = orderOf(query, ['date', 'id'])[0]?.isDescending ?? true;
    return answerPage(call, async ({ limit, offset, after: [time] = [] }) => {
      const after = typeof time === 'number' ? time : undefined;
      const listing = { filter, isDescending, limit, after, offset: after === undefined ? offset : 0 };
      const { items, total, last } = await reads('patchworkEvents', { root, listing }, reply);
      const all = after === undefined ? total : offset + total;
      return { items, total: all, next: last && all > offset + limit ? [last] : null };
    });
  });
}
