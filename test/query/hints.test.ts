import fc from 'fast-check';
import { listHints, prefixHints } from '../../src/query/hints.ts';
import { parseQuery } from '../../src/query/parse.ts';
import { readReferences } from '../../src/query/reference.ts';

test.each([
  ['author: ada', 'author:ada'],
  ['auther:ada', 'author:ada'],
  ['Auther: "Ada L" leak', 'author:"Ada L" leak'],
  ['leak -form:ada date:2020', 'leak -from:ada d:2020'],
  ['path:(lib OR src)', 'file:(lib OR src)'],
  ['reviewed_by:ada', 'reviewed-by:ada'],
  ['status:open', null],
  ['author:ada', undefined],
  ['"auther:ada"', undefined],
  ['stat: fix the size', undefined],
  ['std::list https://example.org/', undefined],
])('%j probably means %j', (q, meant) => {
  expect(prefixHints(q)[0]?.query).toBe(meant);
});

test('an unknown list gets a hint, and a List-Id does not', () => {
  expect(listHints('leak -list:rdma', ['linux-rdma'])).toMatchObject([{ query: 'leak -list:linux-rdma' }]);
  expect(listHints('l:dev.example.org', ['dev'])).toEqual([]);
});

test('a suggested query is always valid', () => {
  const piece = fc.constantFrom('auther:', 'date:', 'is:', 'list:', 'ada', '2020', 'patch', ' ', ' OR ', '-');
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      for (const { query } of prefixHints(pieces.join('')))
        expect(() => parseQuery(query ?? '', 0)).not.toThrow();
    }),
    { seed: 1, numRuns: 200 },
  );
});

test.each([
  [' Message-ID: <a@example.org> ', ['a@example.org'], undefined],
  ['https://example.org/r/a%2Fb@example.org/T/#u', ['a/b@example.org'], undefined],
  ['https://example.org/x.git/commit/?id=841991c4', [], '841991c4'],
  ['Fixes: 841991c4 ("port: fix")', [], '841991c4'],
  ['"841991c4"', [], undefined],
  ['leak a@example.org', [], undefined],
])('%j refers to the mails %j and the commit %j', (q, messageIds, commit) => {
  expect(readReferences(q)).toEqual({ messageIds, commit });
});
