import fc from 'fast-check';
import { SeriesIndex } from '../../src/assemble/series-index.ts';

const DAY_MS = 86_400_000;
const entry = (id, { key = 1, day = id } = {}) => ({ id, key, date: day * DAY_MS, messageId: `m${id}` });
const range = (from, to) => Array.from({ length: to - from + 1 }, (_, at) => from + at);
const candidates = (entries, series, keys = [1]) =>
  [...new SeriesIndex(entries).findCandidates(series, keys)].sort((a, b) => a - b);

test('only series that share a key are candidates', () => {
  const entries = [entry(0), entry(1, { key: 2 }), entry(2, { key: 3 }), entry(3)];
  expect(candidates(entries, entries[0], [1, 2, 9])).toEqual([0, 1, 3]);
});

test('series more than 400 days apart are not candidates', () => {
  const entries = [0, 1, 401, 801, 802].map((id) => entry(id));
  expect(candidates(entries, entry(401))).toEqual([1, 401, 801]);
});

test('of many series with one key, the 32 on either side are candidates', () => {
  const entries = range(0, 99).map((id) => entry(id));
  expect(candidates(entries.toReversed(), entry(50))).toEqual(range(18, 82));
  expect(candidates(entries, entry(0))).toEqual(range(0, 32));
});

test('every series that loses an earlier candidate to a new one is reported as shifted', () => {
  const days = fc.array(fc.nat(20), { minLength: 40, maxLength: 70, size: 'max' });
  fc.assert(
    fc.property(days, (each) => {
      const [added, ...others] = each.map((day, id) => entry(id, { day }));
      const [before, after] = [new SeriesIndex(others), new SeriesIndex([added, ...others])];
      const shifted = new Set(after.shiftedBy(added, [1]));
      const lostPairs = others.flatMap((series) => {
        const kept = after.findCandidates(series, [1]);
        return [...before.findCandidates(series, [1])].flatMap((id) =>
          kept.has(id) ? [] : [[series.id, id]],
        );
      });
      expect(lostPairs.filter((pair) => !pair.some((id) => shifted.has(id)))).toEqual([]);
    }),
    { seed: 1, numRuns: 20 },
  );
});
