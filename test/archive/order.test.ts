import fc from 'fast-check';
import { inBatchesOf, outcomeOf } from '../support/arrivals.ts';
import { ADA, BOB, CAROL, DAY, HOUR, note, patch, reply } from '../assemble/traffic.ts';

// Few people, titles and times, so that sendings collide in every way.
const person = fc.constantFrom(ADA, ADA, BOB);
const time = fc.constantFrom(0, 0, 1, 20, 2 * HOUR, 11 * HOUR, 20 * HOUR, 3 * DAY, 40 * DAY);
const topic = fc.constantFrom('port', 'link', 'queue', 'timer');

const sending = fc.record({
  from: person,
  at: time,
  tag: fc.constantFrom('PATCH', 'PATCH', 'PATCH v2', 'PATCH v2.1', 'PATCH v3', 'RFC'),
  parts: fc.array(fc.record({ title: topic, topic, delay: fc.constantFrom(0, 0, 1, 8 * HOUR) }), {
    minLength: 1,
    maxLength: 3,
  }),
  hasCover: fc.boolean(),
  threading: fc.constantFrom('flat', 'deep', 'none'),
  answers: fc.option(fc.nat(), { freq: 2 }),
});

const answer = fc.record({
  from: person,
  at: time,
  answers: fc.nat(),
  says: fc.constantFrom('Why?', `Reviewed-by: ${BOB}`, `Tested-by: ${CAROL}`, 'patch'),
});

function toMails(sendings, answers) {
  const ids = [
    ...sendings.flatMap(({ parts }, number) => parts.map((_, index) => `s${number}.${index + 1}`)),
    ...sendings.map((_, number) => `s${number}.0`),
    ...answers.map((_, number) => `r${number}`),
  ];
  // Any id will do as a parent, which gives cycles and parents that never come.
  const pick = (number) => (number === null ? [] : ids[number % ids.length]);
  const sent = sendings.flatMap(({ from, at, tag, parts, hasCover, threading, ...rest }, number) => {
    const start = hasCover ? 0 : 1;
    const id = (index) => `s${number}.${index}`;
    const under = (index) =>
      index === start ? pick(rest.answers) : { flat: id(start), deep: id(index - 1), none: [] }[threading];
    const position = (index) => (parts.length > start ? ` ${index}/${parts.length}` : '');
    return [
      note(id(0), `[${tag}${position(0)}] Rework ${parts[0].title}`, { from, at, under: under(0) }),
      ...parts.map((part, index) =>
        patch(id(index + 1), `[${tag}${position(index + 1)}] ${part.title}: widen the counter of drops`, {
          from,
          topic: part.topic,
          at: at + part.delay,
          under: under(index + 1),
        }),
      ),
    ].slice(start);
  });
  const replies = answers.map(({ from, at, says, ...rest }, number) =>
    says === 'patch'
      ? patch(`r${number}`, 'Re: [PATCH 1/2] port: widen the counter of drops', {
          from,
          at,
          topic: 'port',
          under: pick(rest.answers),
        })
      : reply(`r${number}`, pick(rest.answers), says, { from, at }),
  );
  return [...sent, ...replies];
}

const traffic = fc
  .tuple(fc.array(sending, { minLength: 2, maxLength: 7 }), fc.array(answer, { maxLength: 8 }))
  .map(([sendings, answers]) => toMails(sendings, answers).map(String))
  .chain((mails) => fc.subarray(mails, { minLength: Math.ceil(mails.length * 0.8) }))
  .chain((mails) =>
    fc.record({
      mails: fc.constant(mails),
      shuffled: fc.shuffledSubarray(mails, { minLength: mails.length }),
      size: fc.integer({ min: 1, max: 5 }),
    }),
  );

const toBytes = (texts) => texts.map((text) => Buffer.from(text));

test('list traffic, shuffled and split over imports, gives what it gives in order', () =>
  fc.assert(
    fc.asyncProperty(traffic, async ({ mails, shuffled, size }) => {
      const inOrder = await outcomeOf([toBytes(mails)]);
      expect(Object.keys(inOrder)).toHaveLength(mails.length);
      expect(await outcomeOf(inBatchesOf(size, toBytes(shuffled)))).toEqual(inOrder);
    }),
    { seed: 2020, numRuns: Number(process.env.PATCHTRAIL_PROPERTY_RUNS ?? 12) },
  ));
