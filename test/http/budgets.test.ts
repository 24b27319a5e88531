import fc from 'fast-check';
import { clientOf } from '../../src/http/admission.ts';
import { Budgets, BUDGETS, MAX_ACCOUNTS } from '../../src/http/budgets.ts';

test.each([
  ['2001:db8:1:2::1', '2001:db8:1:2:ffff::9', true],
  ['2001:db8:1:2::1', '2001:db8:1:3::1', false],
  ['::ffff:192.0.2.1', '192.0.2.1', true],
  ['::ffff:192.0.2.1', '::ffff:192.0.2.2', false],
])('%s and %s are one client: %s', (one, other, isSame) => {
  expect(clientOf({ ip: one }) === clientOf({ ip: other })).toBe(isSame);
});

test('a client in debt is told when it may come back, and others may come now', () => {
  let now = 0;
  const budgets: any = new Budgets(() => now);
  const ticket = budgets.take('searches', 'a');
  ticket.charge(25_000);
  ticket.release();
  expect(budgets.take('searches', 'a')).toEqual({ spentBy: 'client', retrySeconds: 50 });
  expect(budgets.take('searches', 'b')).toHaveProperty('charge');
  expect(budgets.take('analyses', 'a')).toHaveProperty('charge');
  now = 51_000;
  expect(budgets.take('searches', 'a')).toHaveProperty('charge');
});

test('ever new addresses get no more than the budget of all', () => {
  const steps = fc.array(fc.tuple(fc.nat(2000), fc.nat(5000)), { minLength: 100, maxLength: 200 });
  const { seconds, share } = BUDGETS.analyses.all;
  fc.assert(
    fc.property(steps, (requests) => {
      let [now, spent] = [0, 0];
      const budgets: any = new Budgets(() => now);
      for (const [at, [pause, cost]] of requests.entries()) {
        now += pause;
        const ticket = budgets.take('analyses', `client ${at}`);
        if (ticket.spentBy) continue;
        expect(spent).toBeLessThanOrEqual(seconds * 1000 + share * now + 1);
        spent += cost;
        ticket.charge(cost);
        ticket.release();
      }
    }),
    { seed: 1, numRuns: 20 },
  );
});

test('only so many clients are remembered', () => {
  const budgets: any = new Budgets();
  for (let at = 0; at < MAX_ACCOUNTS + 50; at++) budgets.take('searches', `client ${at}`).release();
  expect(budgets.ofClients.size).toBe(MAX_ACCOUNTS);
});
