// Whose reports of landings a list believes.
import { group } from 'd3-array';
import { loadReporters } from '../../store/landing/reports.ts';
import type { Database } from '../../store/schema.ts';

/** Every list trusts these. The second has an address for each project, as in patchwork-bot+netdevbpf@kernel.org. */
export const DEFAULT_REPORTERS = ['pr-tracker-bot@kernel.org', 'patchwork-bot@kernel.org'];

export function isDefaultReporter(address: string): boolean {
  return DEFAULT_REPORTERS.includes(address.replace(/\+[\w.-]+@/, '@'));
}

/** Returns a function that picks the lists that trust a sender. */
export async function loadTrust(db: Database): Promise<(sender: string, lists: string[]) => string[]> {
  const named = group(await loadReporters(db), ({ address }) => address);
  return (sender, lists) =>
    isDefaultReporter(sender)
      ? lists
      : lists.filter((list) => named.get(sender)?.some((each) => each.list === list));
}
