import { assembled, replacedOf, revisersOf, seriesOf } from './outcome.ts';
import { BOB, DAY, HOUR, note, patch, reply, series } from './traffic.ts';

describe('grouping', () => {
  test.each([
    ['flat', 'c', 'c'],
    ['deep', 'c', ['c', 'p1']],
    ['not at all', [], []],
    ['under a mail that never came', 'lost', 'lost'],
  ])('a cover and its patches, threaded %s', async (_, first, second) => {
    const outcome = await assembled([
      note('c', '[PATCH 0/2] Ports'),
      patch('p1', '[PATCH 1/2] One', { at: 1, under: first }),
      patch('p2', '[PATCH 2/2] Two', { at: 2, under: second }),
    ]);
    expect(seriesOf(outcome)).toEqual({ c: ['c', 'p1', 'p2'] });
    expect(outcome.p2.series).toMatchObject({ complete: true, position: 2, total: 2, version: 1 });
  });

  test.each([
    ['flat', 'p1', 'p1'],
    ['deep', 'p1', 'p2'],
    ['not at all', [], []],
  ])('patches without a cover, threaded %s', async (_, second, third) => {
    const outcome = await assembled([
      patch('p1', '[PATCH 1/3] One'),
      patch('p2', '[PATCH 2/3] Two', { under: second }),
      patch('p3', '[PATCH 3/3] Three', { under: third }),
    ]);
    expect(seriesOf(outcome)).toEqual({ p1: ['p1', 'p2', 'p3'] });
    expect(outcome.p1.series.complete).toBe(true);
  });

  test('a lone patch is a complete series, and a reply is in none', async () => {
    const outcome = await assembled([patch('p', '[PATCH] One'), reply('r', 'p')]);
    expect(outcome.p.series).toMatchObject({ key: 'p', complete: true });
    expect(outcome.r).toMatchObject({ series: null });
  });

  test('unthreaded series stay apart by sender, by version and by time', async () => {
    const pair = (name, tag, at, from?) => [
      patch(`${name}1`, `[${tag} 1/2] First of ${name}`, { at, from }),
      patch(`${name}2`, `[${tag} 2/2] Second of ${name}`, { at: at + 5, from }),
    ];
    const outcome = await assembled([
      ...pair('a', 'PATCH', 0),
      ...pair('b', 'PATCH', 1, BOB),
      ...pair('c', 'PATCH v2', 2),
      ...pair('d', 'PATCH', HOUR),
      patch('e1', '[PATCH 1/2] Alone', { at: 3 * DAY }),
      patch('f2', '[PATCH 2/2] Also alone', { at: 5 * DAY }),
    ]);
    expect(Object.values(seriesOf(outcome)).map(String).sort()).toEqual([
      'a1,a2',
      'b1,b2',
      'c1,c2',
      'd1,d2',
      'e1',
      'f2',
    ]);
  });

  test('backports to two branches stay apart', async () => {
    const outcome = await assembled([
      patch('a', '[PATCH 4.9 3/20] One'),
      patch('b', '[PATCH 4.4 5/20] Two', { at: 1 }),
    ]);
    expect(seriesOf(outcome)).toEqual({ a: ['a'], b: ['b'] });
  });

  test('a patch under another cover, hours later, does not fill a gap', async () => {
    const outcome = await assembled([
      ...series('a', ['x', 'y']).slice(0, 2),
      patch('b2', '[PATCH 2/2] Two', { under: 'b0', at: 300 }),
    ]);
    expect(seriesOf(outcome)).toEqual({ a0: ['a0', 'a1'], b2: ['b2'] });
  });

  test('a cover that says v3 over unversioned patches is one v3', async () => {
    const outcome = await assembled([
      note('s0', '[PATCH v3 0/2] Ports'),
      ...series('s', ['a', 'b']).slice(1),
    ]);
    expect(seriesOf(outcome)).toEqual({ s0: ['s0', 's1', 's2'] });
    expect(outcome.s2.series).toMatchObject({ version: 3, complete: true });
  });

  test('a patch that lost its number fills the one gap under its cover', async () => {
    const outcome = await assembled([
      ...series('s', ['a', 'b']).slice(0, 2),
      patch('p', '[PATCH] Two', { under: 's0' }),
    ]);
    expect(outcome.p.series).toMatchObject({ key: 's0', position: 2, complete: true });
  });

  test('a reply to a cover that lost its "Re:" is not a second cover', async () => {
    const echo = note('r', '[PATCH 0/1] Rework the ports', { from: BOB, at: HOUR, under: 's0' });
    expect(seriesOf(await assembled([...series('s', ['a']), echo]))).toEqual({ s0: ['s0', 's1'] });
  });
});

describe('completeness', () => {
  test('a cover alone is incomplete', async () => {
    expect((await assembled([note('c', '[PATCH 0/2] Ports')])).c.series.complete).toBe(false);
  });

  test('a patch past the total joins, but does not make up for a missing one', async () => {
    const [cover, first, second] = series('s', ['a', 'b']);
    const extra = patch('x', '[PATCH 3/2] Three', { at: HOUR, under: 's0' });
    expect((await assembled([cover, second, extra])).x.series).toMatchObject({ key: 's0', complete: false });
    expect((await assembled([cover, first, second, extra])).x.series.complete).toBe(true);
  });

  test('a patch sent twice does not make up for a missing one', async () => {
    const again = patch('x', '[PATCH 1/2] a: widen the counter', { topic: 'a', at: 5, under: 's0' });
    expect((await assembled([...series('s', ['a', 'b']).slice(0, 2), again])).s0.series.complete).toBe(false);
  });
});

describe('mail sent in reply to a series', () => {
  const old = series('s', ['a', 'b', 'c'], { tag: 'PATCH v5' });

  test.each(['s0', 's3'])('a new series under %s stays apart', async (under) => {
    const outcome = await assembled([
      ...old,
      ...series('n', ['x', 'y', 'z'], { title: 'Other', at: DAY, under }),
    ]);
    expect(seriesOf(outcome)).toEqual({ s0: ['s0', 's1', 's2', 's3'], n0: ['n0', 'n1', 'n2', 'n3'] });
    expect(outcome.n3.thread).toBe('s0');
    expect([replacedOf(outcome), revisersOf(outcome)]).toEqual([[], []]);
  });

  test('a whole new version without a cover stays apart', async () => {
    const next = ['a', 'b', 'c'].map((topic, at) =>
      patch(`n${at + 1}`, `[PATCH v6 ${at + 1}/3] ${topic}: widen the counter`, {
        topic,
        at: DAY,
        under: 's0',
      }),
    );
    const outcome = await assembled([...old, ...next]);
    expect(seriesOf(outcome).n1).toEqual(['n1', 'n2', 'n3']);
    expect(outcome.n1.revises).toEqual({ s0: { evidence: 'title', patches: null } });
  });

  test('a later version does not fill the gap in an incomplete series', async () => {
    const outcome = await assembled([
      ...old.slice(0, 3),
      patch('n', '[PATCH v6 3/3] c: widen the counter', { at: DAY, under: 's0' }),
    ]);
    expect(outcome.s0.series.complete).toBe(false);
  });

  test.each([
    ['[PATCH v5.1 2/3] b: widen the counter', 's2'],
    ['[PATCH v6 2/3] b: widen the counter', 's0'],
    ['[PATCH v6] b: widen the counter', 'r'],
    ['[PATCH v6] b: use a long', 'r'],
    ['Re: [PATCH v5 2/3] b: widen the counter', 'r'],
  ])('"%s" under %s replaces only that patch', async (subject, under) => {
    const outcome = await assembled([
      ...old,
      reply('r', 's2'),
      patch('n', subject, { topic: 'b', at: DAY, under }),
    ]);
    expect(outcome.n.series).toMatchObject({ key: 's0', position: 2, version: 5, complete: true });
    expect(replacedOf(outcome)).toEqual(['s2']);
  });

  test('a replacement is itself replaced under a new title', async () => {
    const outcome = await assembled([
      ...series('s', ['a', 'b']),
      patch('n', '[PATCH v2 2/2] b: widen the counter', { topic: 'b', under: 's2', at: 60 }),
      patch('m', '[PATCH v3] b: use a long', { topic: 'b', under: 'n', at: 120 }),
    ]);
    expect(outcome.m.series).toMatchObject({ key: 's0', position: 2 });
    expect(replacedOf(outcome)).toEqual(['n', 's2']);
  });

  test('the latest of two replacements is the current patch', async () => {
    const outcome = await assembled([
      ...old,
      patch('m', '[PATCH v5.1 2/3] b: widen the counter', { topic: 'b', at: DAY, under: 's2' }),
      patch('n', '[PATCH v5.2 2/3] b: widen the counter', { topic: 'b', at: 2 * DAY, under: 'm' }),
    ]);
    expect(outcome.n.series.key).toBe('s0');
    expect(replacedOf(outcome)).toEqual(['m', 's2']);
  });

  test.each([
    ['another sender', { topic: 'b', from: BOB }],
    ['a fix on top', { topic: 'other', path: 'src/b.c' }],
  ])('a patch under "Re:" replaces nothing: %s', async (_, fields) => {
    const offered = patch('n', 'Re: [PATCH v5 2/3] b: widen the counter', {
      at: DAY,
      under: 's2',
      ...fields,
    });
    const outcome = await assembled([...old, offered]);
    expect(outcome.n.series).toMatchObject({ key: 'n', complete: true });
    expect([replacedOf(outcome), revisersOf(outcome)]).toEqual([[], []]);
  });
});
