import { chartedMonths } from '../../src/http/pages/charted-months.ts';

test.each([
  [{ '1971-01': 1, '2019-03': 5, '2020-06': 2 }, '2019-03', '2020-06'],
  [{ '2013-01': 1, '2019-03': 5, '2020-06': 2 }, '2019-03', '2020-06'],
  [{ '2005-03': 5, '2006-06': 2, '2026-01': 1 }, '2005-03', '2006-06'],
  [{ '2019-03': 5, '2020-06': 2, '9998-01': 900 }, '2019-03', '2020-06'],
  [{ '1971-01': 1, '2020-06': 1 }, '2019-07', '2020-06'],
  [{ '2015-01': 40, '2020-06': 9 }, '2015-01', '2020-06'],
  [{ '2019-01': 9000, '2020-05': 3, '2020-06': 2 }, '2019-01', '2020-06'],
  [{ '9998-01': 1 }, undefined, undefined],
])('the chart of %j runs from %s to %s', (counts, first, last) => {
  const months = Object.entries(counts).map(([month, messages]) => ({ month, messages, patches: 0 }));
  const charted = chartedMonths(months, Date.UTC(2026, 5));
  expect([charted[0]?.month, charted.at(-1)?.month]).toEqual([first, last]);
});
