// What an export holds, and in which order.
import { mboxEntry } from '../../mail/mboxrd.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { findOtherCopies } from '../../store/ingest/raw-mails.ts';
import { loadListNames } from '../../store/read/lists.ts';
import type { Database } from '../../store/schema.ts';
import { findAll } from '../../store/search/matching.ts';
import { BadInput } from '../errors.ts';
import { readRaw } from '../read/mail.ts';
import { streamRecords } from '../read/records.ts';
import { parseListQuery } from './search.ts';

export interface Selection {
  list?: string | undefined;
  query?: string | undefined;
}

export class UnknownList extends BadInput {}

async function toFilter(db: Database, { list, query = '' }: Selection) {
  const filter = parseListQuery(query, list);
  const lists = await loadListNames(db);
  if (list !== undefined && !lists.includes(list))
    throw new UnknownList(`the archive has no list "${list}"; it has: ${lists.join(', ') || 'none'}`);
  return filter;
}

export async function* exportRecords(store: Store, selection: Selection) {
  yield* streamRecords(store.read, await findAll(store, await toFilter(store.read, selection)));
}

/** Without `allCopies`, it leaves out the copies that are not shown, wait to be indexed or were set aside. */
export async function exportMbox(store: Store, selection: Selection, allCopies = false) {
  const filter = await toFilter(store.read, selection);
  const { shown, others } = await store.snapshot(async (read) => {
    // Both queries share a snapshot. Otherwise both would miss a mail that is indexed between them.
    const ids = await findAll({ ...store, read }, filter);
    const unindexed = selection.query === undefined ? { list: selection.list } : null;
    return { shown: ids, others: await findOtherCopies(read, ids, unindexed) };
  });
  async function* entries() {
    // The shown copy goes first, so that an import of this file shows it too.
    for (const id of allCopies ? [...shown, ...others] : shown)
      yield mboxEntry(await readRaw(store.read, id));
  }
  return { entries: entries(), leftOut: allCopies ? 0 : others.length };
}
