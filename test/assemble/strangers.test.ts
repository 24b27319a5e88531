// Ada has posted a series of three with a change-id, and Bob has reviewed its cover. Eve is a stranger.
import fc from 'fast-check';
import { Aliases } from '../../src/assemble/aliases.ts';
import { patchBody } from '../support/mail.ts';
import { assembled, factsOf, outcomeOfFacts, replacedOf, threadsOf } from './outcome.ts';
import { ADA, BOB, CAROL, DAY, HOUR, change, note, patch, reply, series } from './traffic.ts';

const EVE = 'Eve <eve@example.org>';
const EVE_AS_ADA = 'Ada Lovelace <eve@example.org>';
const CHANGE_ID = '\n---\nchange-id: 20200302-ports-0123456789ab\n';
const REVIEWED = `Reviewed-by: ${BOB}`;
const posted = [
  note('s0', '[PATCH 0/3] Rework the ports', { body: `Why.${CHANGE_ID}` }),
  ...series('s', ['a', 'b', 'c']).slice(1),
];
const reviewed = [...posted, reply('r', 's0', REVIEWED, { at: 2 * DAY })];
const resend = (fields) =>
  patch('n', '[PATCH v2 2/3] b: widen the counter', { path: 'src/b.c', at: DAY, under: 's2', ...fields });

describe('a patch is replaced', () => {
  test.each([
    ['a display name', { from: EVE_AS_ADA }],
    ['a name that spells the address', { from: '"ada@example.org" <eve@xxx>' }],
    ['a name that holds the address', { from: `${ADA} <eve@example.org>` }],
    ['an encoded name that holds it', { from: '=?utf-8?q?Ada_=3Cada=40example.org=3E?= <eve@example.org>' }],
    ['a name that is the address', { from: 'ada@example.org <eve@example.org>' }],
    ['a name with a comma after the address', { from: 'ada@example.org, <eve@example.org>' }],
    ['a comment that holds it', { from: `eve@example.org (${ADA})` }],
    ['a From line in the body', { from: EVE, body: `From: ${ADA}\n\n${patchBody(change('b'))}` }],
    [
      'a claim to be relayed',
      { from: 'Ada Lovelace via Dev <eve@example.org>', headers: { 'Reply-To': ADA } },
    ],
  ])('not by %s', async (_, fields) => {
    const outcome = await assembled([...reviewed, resend(fields)]);
    expect([replacedOf(outcome), outcome.n.reviews]).toEqual([[], []]);
  });

  test('from an address that an alias joins with the first', async () => {
    const mails = [...posted, resend({ from: 'Ada <Ada@work.example.org>' })];
    const aliases = new Aliases([['ada@work.example.org', 'ada@example.org']]);
    expect(replacedOf(await assembled(mails, aliases))).toEqual(['s2']);
  });
});

describe('a review of the cover does not reach', () => {
  const receivedOn = (day) => ({ Received: `by mx.example.org; ${day} Mar 2020 12:00:00 +0000` });

  test('a patch that filled a gap later', async () => {
    const late = patch('s3', '[PATCH 3/3] c: widen the counter', { under: 's0', at: 3 * HOUR });
    const outcome = await assembled([...posted.slice(0, 3), reply('r', 's0', REVIEWED), late]);
    expect([outcome.s2.reviews.length, outcome.s3.series.key, outcome.s3.reviews]).toEqual([1, 's0', []]);
  });

  test('a replacement with a false date that was delivered later', async () => {
    const review = reply('r', 's0', REVIEWED, { headers: receivedOn(2) });
    const outcome = await assembled([...posted, review, resend({ at: 1, headers: receivedOn(9) })]);
    expect([replacedOf(outcome), outcome.n.reviews]).toEqual([['s2'], []]);
  });

  test("a stranger's patches that claim the missing cover", async () => {
    const review = reply('r', 's0', REVIEWED, { subject: 'Re: [PATCH 0/3] Rework the ports' });
    const claim = patch('e', '[PATCH 1/3] Anything', { from: EVE, under: 's0', at: 5 });
    expect((await assembled([...posted.slice(1), review, claim])).e.reviews).toEqual([]);
  });
});

test.each([
  ['none', EVE, REVIEWED],
  ['name', 'Kahn, Bob <bob@home.example.org>', REVIEWED],
  ['address', 'bob@example.org', 'Reviewed-by: Robert <BOB@example.org>'],
  ['none', EVE, `Reviewed-by: ${EVE}, ${BOB}`],
])('the match is %s when %s writes %s', async (senderMatch, from, trailer) => {
  const outcome = await assembled([...posted, reply('r', 's1', trailer, { from })]);
  expect(outcome.s1.reviews).toMatchObject([{ senderMatch }]);
});

test('a flood of trailers is cut, and crowds out no real review', async () => {
  const acks = (mail) => Array.from({ length: 30 }, (_, at) => `Acked-by: P <p${mail}.${at}@example.org>`);
  const flood = Array.from({ length: 6 }, (_, at) =>
    reply(`e${at}`, 's0', acks(at).join('\n'), { from: EVE }),
  );
  expect((await assembled([...posted, flood[0]])).s1.reviews).toHaveLength(20);
  const { reviews } = (await assembled([...reviewed, ...flood])).s1;
  expect([reviews.length, reviews.at(-1).value]).toEqual([100, BOB]);
});

describe('a change-id', () => {
  const withId = (from, topics) =>
    note('n', '[PATCH v2] Something else', {
      from,
      at: DAY,
      body: patchBody(topics.map((topic) => change(topic)).join(''), from) + CHANGE_ID,
    });

  test.each([EVE, EVE_AS_ADA])('on an unrelated patch from %s links nothing', async (from) => {
    expect((await assembled([...posted, withId(from, ['other'])])).n.revises).toEqual({});
  });

  test("links a colleague's takeover", async () => {
    const takeover = [
      note('n0', '[PATCH v2 0/3] Wider counters', { from: CAROL, at: DAY, body: `Why.${CHANGE_ID}` }),
      ...series('n', ['a', 'b', 'd'], { tag: 'PATCH v2', from: CAROL, at: DAY }).slice(1),
    ];
    expect((await assembled([...posted, ...takeover])).n0.revises).toEqual({
      s0: { evidence: 'change-id', patches: null },
    });
  });
});

test('a name and a title do not make a revision', async () => {
  const other = series('n', ['x', 'y', 'z'], { tag: 'PATCH v2', from: EVE_AS_ADA, at: DAY, under: 's0' });
  expect((await assembled([...posted, ...other])).n0.revises).toEqual({});
});

describe('a thread keeps its name', () => {
  const old = { from: EVE, date: '1 Jan 1971 00:00:00 +0000' };

  test.each([[['old', 's0']], [['s0', 'old']]])('when a mail refers to %j', async (under) => {
    const outcome = await assembled([...posted, note('old', 'Mine', old), reply('e', under, 'Hi', old)]);
    expect([outcome.s1.thread, outcome.old.thread]).toEqual(['s0', 'old']);
  });

  test('when its cover is missing and others refer to that', async () => {
    const claims = [
      note('old', 'Mine', old),
      reply('e', ['old', 's0'], 'Hi', old),
      reply('f', 's0', 'Hi', old),
    ];
    expect(threadsOf(await assembled([...posted.slice(1), ...claims])).s1).toEqual(['f', 's1', 's2', 's3']);
  });
});

test("no mail from a stranger's address changes a series or adds a trusted review", async () => {
  const base = await factsOf([...reviewed, resend({ topic: 'b' })]);
  const senders = [EVE, EVE_AS_ADA, 'Bob Kahn <eve@example.org>', 'Ada Lovelace via Dev <eve@example.org>'];
  const templates = await factsOf(
    senders.flatMap((from) =>
      ['[PATCH v3 2/3]', '[PATCH 2/3]', '[PATCH 0/3]', '[PATCH 4/3]', '[PATCH]', 'Re: [PATCH 2/3]'].flatMap(
        (tag) =>
          [patchBody(change('b')) + CHANGE_ID, `${REVIEWED}\nAcked-by: ${CAROL}\nTested-by: ${ADA}\n`].map(
            (body) =>
              note('e', `${tag} b: widen the counter`, {
                from,
                body,
                under: 'x',
                headers: { 'Reply-To': ADA },
              }),
          ),
      ),
    ),
  );
  const id = fc.constantFrom('s0', 's2', 'n', 'r', 'lost', 'e0', 'e1').map((each) => `${each}@example.org`);
  const stranger = fc.record({
    template: fc.constantFrom(...templates),
    minutes: fc.constantFrom(-1e7, -1, 0, 1, DAY, 3 * DAY),
    references: fc.array(id, { maxLength: 3 }),
  });
  const adasPart = (outcome) =>
    ['s0', 's1', 's2', 's3', 'n'].map((each) => {
      const { thread, series: place, replaced, reviews } = outcome[each];
      return [thread, place, replaced, reviews.filter(({ senderMatch }) => senderMatch === 'address')];
    });
  const expected = adasPart(outcomeOfFacts(base));
  fc.assert(
    fc.property(fc.array(stranger, { minLength: 1, maxLength: 4 }), (strangers) => {
      const added = strangers.map(({ template, minutes, references }, at) => ({
        ...template,
        messageId: `e${at}@example.org`,
        date: template.date + minutes * 60_000,
        references,
      }));
      const outcome = outcomeOfFacts([...base, ...added]);
      expect(adasPart(outcome)).toEqual(expected);
      expect(added.filter((_, at) => outcome[`e${at}`].series?.key === 's0')).toEqual([]);
    }),
    { seed: 11, numRuns: Number(process.env.PATCHTRAIL_PROPERTY_RUNS ?? 300) },
  );
});
