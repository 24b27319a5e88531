import { deliverThroughFaults } from '../test/support/delivery-ordeal.ts';

export default async function deliver({ count, piped }) {
  console.table(await deliverThroughFaults({ count, piped, kills: 5, patienceMs: 30 * 60_000 }));
}
