import type { Store } from '../../store/dialect/dialect.ts';
import { findLatest } from '../../store/search/matching.ts';
import { loadMailsInOrder, summarise } from '../read/records.ts';
import { parseListQuery } from './search.ts';

/** The more a patch has been through, the more kinds of query can find it. */
const BEST_FIRST = ['is:patch is:landed -is:unreviewed', 'is:patch -is:unreviewed', 'is:patch'];

/** A recent patch of a list, from which to make example queries that find something. */
export async function findSamplePatch(store: Store, list: string | undefined) {
  for (const q of BEST_FIRST) {
    const latest = await findLatest(store, parseListQuery(q, list));
    const mails = await loadMailsInOrder(store.read, latest ? [latest.id] : []);
    const [summary] = await summarise(store.read, mails);
    if (summary) return { ...summary, files: mails[0]?.facts.seriesPart?.files ?? [] };
  }
  return null;
}

export type SamplePatch = NonNullable<Awaited<ReturnType<typeof findSamplePatch>>>;
