import fc from 'fast-check';
import { factsOf, outcomeOfFacts } from './outcome.ts';
import { ADA, BOB, DAY, HOUR, note, patch } from './traffic.ts';

const COUNT = 14;

// There are few people, titles and times, so that the mails collide in every way.
const TEMPLATES = [ADA, BOB].flatMap((from) => [
  ...['PATCH', 'PATCH v2'].flatMap((tag) => [
    note('m', `[${tag} 0/2] Rework the ports`, { from }),
    patch('m', `[${tag} 1/2] port: widen the counter of drops`, { from, topic: 'port' }),
    patch('m', `[${tag} 2/2] link: widen the counter of drops`, { from, topic: 'link' }),
    patch('m', `[${tag}] Avoid an overflow`, { from, topic: 'port' }),
  ]),
  patch('m', 'Re: [PATCH 1/2] port: widen the counter of drops', { from, topic: 'port' }),
  note('m', 'Re: the mail above', { from, under: 'p', body: `Reviewed-by: ${BOB}\n` }),
]);

test('the order of the mails makes no difference to threads, series, reviews or revisions', async () => {
  const mail = fc.record({
    template: fc.constantFrom(...(await factsOf(TEMPLATES))),
    minute: fc.constantFrom(null, 0, 0, 1, 20, 2 * HOUR, 20 * HOUR, 40 * DAY),
    // Any id can be a parent, which gives cycles and parents that never arrive.
    parents: fc.array(fc.nat(COUNT + 1), { maxLength: 2 }),
  });
  const toFacts = ({ template, minute, parents }, at) => ({
    ...template,
    messageId: `m${at}`,
    date: minute === null ? null : template.date + minute * 60_000,
    references: parents.map((parent) => `m${parent}`),
  });
  const orders = fc
    .array(mail, { minLength: COUNT, maxLength: COUNT })
    .map((mails) => mails.map(toFacts))
    .chain((facts) => fc.tuple(fc.constant(facts), fc.shuffledSubarray(facts, { minLength: COUNT })));
  fc.assert(
    fc.property(orders, ([facts, shuffled]) => {
      const outcome = outcomeOfFacts(facts);
      expect(Object.keys(outcome)).toHaveLength(COUNT);
      expect(outcomeOfFacts(shuffled)).toEqual(outcome);
    }),
    { seed: 2020, numRuns: Number(process.env.PATCHTRAIL_PROPERTY_RUNS ?? 60) },
  );
});
