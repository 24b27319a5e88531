// The rules are tested in test/assemble. These cases need the store, to choose the previous revision and to set states.
import { BOB, DAY, patch, series } from '../assemble/traffic.ts';
import { inAnyOrder, supersededOf } from '../support/arrivals.ts';

const TITLE = 'port: widen the counter of dropped packets';
const first = patch('v1', `[PATCH] ${TITLE}`, { topic: 'port' });
const next = (subject, fields = {}) => patch('v2', subject, { topic: 'port', at: DAY, ...fields });

async function expectLinked(mails) {
  const outcome = await inAnyOrder(mails);
  expect(outcome.v2.series.previous).toBe('v1');
  expect(supersededOf(outcome)).toEqual(['v1']);
}

test('v1, v2 and v3 in separate threads form a chain, and only the last is new', async () => {
  const outcome = await inAnyOrder([
    ...series('a', ['x', 'y']),
    ...series('b', ['x', 'y', 'z'], { tag: 'PATCH v2', at: DAY }),
    ...series('c', ['x'], { tag: 'PATCH v3', at: 2 * DAY }),
  ]);
  expect(['a1', 'b1', 'c1'].map((id) => outcome[id].series.previous)).toEqual([null, 'a0', 'b0']);
  expect(supersededOf(outcome)).toEqual(['a0', 'a1', 'a2', 'b0', 'b1', 'b2', 'b3']);
  expect(outcome.c1.state).toBe('new');
});

test.each([
  ['its title', next(`[PATCH v2] ${TITLE}`)],
  ['its title alone, with the same version', next(`[PATCH RESEND] ${TITLE}`)],
  ['its title, years later', next(`[PATCH v2] ${TITLE}`, { at: 900 * DAY })],
  ['its change', next('[PATCH v2] Avoid an overflow')],
  ['circumstance', next('[PATCH v2] Avoid an overflow', { from: BOB })],
  ['a reply from a slow clock', next(`[PATCH v2] ${TITLE}`, { under: 'v1', at: -60 })],
  [
    'a reply in another file',
    next('[PATCH v2] queue: count dropped frames', { topic: 'queue', under: 'v1' }),
  ],
])('a patch that is linked by %s supersedes its previous revision', (_, second) =>
  expectLinked([first, second]),
);

test.each([
  ['an RFC', '[RFC v3]', '[PATCH]'],
  ['another partly seen series', '[PATCH v6 40/80]', '[PATCH v2 3/9]'],
])('the previous revision can have a higher version, as %s', (_, earlier, later) =>
  expectLinked([patch('v1', `${earlier} ${TITLE}`, { topic: 'port' }), next(`${later} ${TITLE}`)]),
);

test('a cover alone supersedes nothing yet', async () => {
  const [cover] = series('b', ['x', 'y'], { tag: 'PATCH v2', at: DAY });
  const outcome = await inAnyOrder([...series('a', ['x', 'y']), cover]);
  expect([outcome.b0.series.previous, supersededOf(outcome)]).toEqual(['a0', []]);
});

describe("a stranger's mail is not the previous revision", () => {
  const EVE_AS_ADA = 'Ada Lovelace <eve@example.org>';

  test.each([
    ['a reply with a diff', `Re: [PATCH] ${TITLE}`, { at: 60, under: 'v1' }],
    ['a backdated copy', `[PATCH] ${TITLE}`, { at: -DAY }],
    ['a copy dated between two versions', `[PATCH] ${TITLE}`, { at: 60 }],
  ])('%s', async (_, subject, fields) => {
    const copy = patch('e', subject, { topic: 'port', from: EVE_AS_ADA, ...fields });
    const { v1, v2 } = await inAnyOrder([first, copy, next(`[PATCH v2] ${TITLE}`)]);
    expect([v1.series.previous, v2.series.previous, v2.state]).toEqual([null, 'v1', 'new']);
  });
});

test('one patch sent again in a new thread supersedes only itself', async () => {
  const outcome = await inAnyOrder([
    ...series('a', ['x', 'y', 'z']),
    patch('n', '[PATCH v2] y: widen the counter', { topic: 'y', at: DAY }),
  ]);
  expect(outcome.n.series.previous).toBe('a0');
  expect(supersededOf(outcome)).toEqual(['a2']);
});

test('a new version of a patch that never arrived supersedes none of its siblings', async () => {
  const outcome = await inAnyOrder([
    ...series('a', ['x', 'y']).slice(0, 2),
    patch('n', '[PATCH v2 2/2] y: widen the counter', { topic: 'y', under: 'a0', at: DAY }),
  ]);
  expect(supersededOf(outcome)).toEqual([]);
});

test("a v2 with a well-linked v1 leaves its author's other patch to the same file alone", async () => {
  const other = patch('o', '[PATCH] port: widen the counter of sent packets', { path: 'src/port.c', at: 5 });
  await expectLinked([first, other, next(`[PATCH v2] ${TITLE}`)]);
});

// This is more than the series that each one is compared with on either side.
test('forty versions with one title form one chain', async () => {
  const versions = Array.from({ length: 40 }, (_, at) =>
    patch(`v${at + 1}`, `[PATCH v${at + 1}] ${TITLE}`, { topic: 'port', at: at * DAY }),
  );
  const outcome = await inAnyOrder(versions);
  for (let at = 2; at <= 40; at++) expect(outcome[`v${at}`].series.previous).toBe(`v${at - 1}`);
  expect(supersededOf(outcome)).toHaveLength(39);
});
