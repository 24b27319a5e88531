// One mail can stand both for a patch and for its series. `is:series` makes the other terms judge the series.
import { allOf, partsOf, type Flag, type Query } from './tree.ts';

const flag = (name: Flag): Query => ({ type: 'flag', flag: name });
const isFlag = (query: Query, name: Flag) => query.type === 'flag' && query.flag === name;
const anyCurrentMail = (...parts: Query[]): Query => ({
  type: 'series',
  part: allOf(flag('current'), ...parts),
});

/** These say something of a patch, and hold for a series if they hold for one of its patches. */
const FLAGS_OF_PATCHES: Flag[] = [
  'damaged',
  'unsigned',
  'landed',
  'reverted',
  'diff',
  'attachment',
  'unverified',
  'suspect',
];

function flagOfSeries(query: Query & { type: 'flag' }): Query {
  if (query.flag === 'open') return flag('in-open-series');
  if (query.flag === 'verified') return { type: 'not', part: anyCurrentMail({ type: 'not', part: query }) };
  if (query.flag !== 'unreviewed')
    return FLAGS_OF_PATCHES.includes(query.flag) ? anyCurrentMail(query) : query;
  // A patch that has landed does not hold up the rest of its series.
  return anyCurrentMail(query, {
    type: 'or',
    parts: [flag('open'), { type: 'not', part: flag('in-open-series') }],
  });
}

/** Rewrites a query so that it matches the key mail of each series that it describes. */
export function judgingSeries(query: Query): Query {
  switch (query.type) {
    case 'and':
    case 'or':
      return { ...query, parts: query.parts.map(judgingSeries) };
    case 'not':
      return { ...query, part: judgingSeries(query.part) };
    case 'flag':
      return flagOfSeries(query);
    case 'exact':
      if (query.field === 'state') return { ...query, field: 'series-state' };
      return ['list', 'project', 'waiting', 'series-state'].includes(query.field)
        ? query
        : anyCurrentMail(query);
    case 'text':
    case 'credit':
    case 'check':
      return anyCurrentMail(query);
    case 'range':
    case 'series':
      return query;
  }
}

/** Applies `judgingSeries` to each group of terms that has `is:series` and not `is:patch`. */
export function withSeriesTerms(query: Query): Query {
  if (query.type === 'not') return { ...query, part: withSeriesTerms(query.part) };
  if (query.type !== 'and' && query.type !== 'or') return query;
  const terms = partsOf(query, 'and');
  if (terms.some((term) => isFlag(term, 'series')) && !terms.some((term) => isFlag(term, 'patch')))
    return judgingSeries(query);
  return { ...query, parts: query.parts.map(withSeriesTerms) };
}
