import { defineList } from '../../mail/list-identity.ts';
import { wordsOf } from '../../query/words.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { loadListNames, loadListRows } from '../../store/read/lists.ts';
import { findLatest } from '../../store/search/matching.ts';

/**
 * Whether an address in lower case is that of one of the archive's lists. The operator must have set it, or it must bear the
 * list's name, so a forged List-Id cannot turn a person into a list.
 */
export async function isListAddress(store: Store, address: string): Promise<boolean> {
  if ((await loadListRows(store.read)).some((list) => list.address?.toLowerCase() === address)) return true;
  const lists = await loadListNames(store.read);
  if (lists.some((name) => defineList(name).addresses.includes(address))) return true;
  const [user = '', host = ''] = address.replace(/-(?:bounces|owner|request)@/, '@').split('@');
  if (!lists.includes(user)) return false;
  if (host.startsWith('lists.')) return true;
  const words = wordsOf(`${user}.${host}`);
  return (await findLatest(store, { type: 'text', fields: ['listid'], words, prefix: false })) !== undefined;
}
