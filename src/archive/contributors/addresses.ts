// An address that a contributor confirms becomes an alias, like those of a .mailmap.
import type { Store } from '../../store/dialect/dialect.ts';
import { updateWebhook } from '../../store/events/webhooks.ts';
import { loadAliasPairs } from '../../store/index/aliases.ts';
import type { Database } from '../../store/schema.ts';
import { BadInput, NotFound } from '../errors.ts';
import { replaceAliases } from '../people/aliases.ts';
import { FROM_CONTRIBUTORS, loadAddressesOf } from '../people/contributors.ts';
import { inTransaction } from '../transaction.ts';
import { askForLink, parseRecipient } from './links.ts';
import { readContributor } from './watches.ts';

const MAX_ADDRESSES = 10;

async function requireRoom(db: Database, own: string, address: string): Promise<void> {
  const addresses = await loadAddressesOf(db, own);
  if (addresses.includes(address)) throw new BadInput(`${address} is already one of your addresses`);
  if (addresses.length >= MAX_ADDRESSES) throw new BadInput(`you already have ${MAX_ADDRESSES} addresses`);
}

export function askToTie(store: Store, own: string, typed: string, session: string): Promise<void> {
  const address = parseRecipient(typed);
  return inTransaction(store, async (tx) => {
    await requireRoom(tx.db, own, address);
    const [client] = await loadAddressesOf(tx.db, own);
    await askForLink(tx, { purpose: 'tie', address, subject: own, session, client });
  });
}

export async function tie(db: Database, own: string, address: string): Promise<void> {
  await requireRoom(db, own, address);
  await replaceAliases(db, FROM_CONTRIBUTORS, [
    ...(await loadAliasPairs(db, FROM_CONTRIBUTORS)),
    [address, own],
  ]);
}

/** A person's addresses, and whether a contributor tied each. The others come from a .mailmap. */
export async function listAddresses(db: Database, own: string) {
  const tied = new Set((await loadAliasPairs(db, FROM_CONTRIBUTORS)).flat());
  return (await loadAddressesOf(db, own)).map((address) => ({ address, isTied: tied.has(address) }));
}

/** The watches of an address that goes move to `own`, or they would go on where their owner can no longer see them. */
export function untie(store: Store, own: string, address: string): Promise<void> {
  return inTransaction(store, async ({ db }) => {
    const { addresses, watches } = await readContributor(db, own);
    if (!addresses.includes(address)) throw new NotFound('this is none of your addresses');
    const pairs = await loadAliasPairs(db, FROM_CONTRIBUTORS);
    await replaceAliases(
      db,
      FROM_CONTRIBUTORS,
      pairs.filter((pair) => !pair.includes(address)),
    );
    const kept = await loadAddressesOf(db, own);
    for (const { id, owner } of watches)
      if (!kept.includes(owner ?? own)) await updateWebhook(db, id, { owner: own, url: `mailto:${own}` });
  });
}
