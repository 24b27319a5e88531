// Who counts as a contributor, and what goes when they are forgotten.
import { deleteContributor, hasMailFrom, renameActor } from '../../store/contributors/people.ts';
import { loadAliasPairs } from '../../store/index/aliases.ts';
import { loadRedactions } from '../../store/moderation/redactions.ts';
import type { Database } from '../../store/schema.ts';
import { actorName, STANDINGS } from '../phrases/actor.ts';
import { loadAliases, replaceAliases } from './aliases.ts';

/** Stands in for a repository's id where the aliases are addresses that contributors confirmed. */
export const FROM_CONTRIBUTORS = -1;
const NOBODY = 'redacted@invalid';

export async function loadAddressesOf(db: Database, address: string): Promise<string[]> {
  return (await loadAliases(db)).addressesOf(address);
}

export async function hasPosted(db: Database, address: string): Promise<boolean> {
  return hasMailFrom(db, await loadAddressesOf(db, address));
}

/** Takes away the sessions, links, watches and ties of those of these addresses that have no mail left, or are redacted. */
export async function forgetContributors(db: Database, senders: string[]): Promise<void> {
  const aliases = await loadAliases(db);
  const redacted = (await loadRedactions(db)).flatMap(({ text }) => (text.includes('@') ? text : []));
  const gone = new Set(redacted);
  for (const sender of new Set([...senders, ...redacted])) {
    const all = aliases.addressesOf(sender);
    if (!(await hasMailFrom(db, [sender])))
      for (const address of (await hasMailFrom(db, all)) ? [sender] : all) gone.add(address);
  }
  for (const address of gone) {
    await deleteContributor(db, address);
    for (const standing of STANDINGS)
      await renameActor(db, actorName(address, standing), actorName(NOBODY, standing));
  }
  const pairs = await loadAliasPairs(db, FROM_CONTRIBUTORS);
  const kept = pairs.filter((pair) => !pair.some((address) => gone.has(address)));
  if (kept.length < pairs.length) await replaceAliases(db, FROM_CONTRIBUTORS, kept);
}
