import {
  findBundles,
  hashPatches,
  loadBundlePatches,
  summariseBundles,
  toBundleRecord,
  type BundleRow,
} from '../archive/bundles/read.ts';
import { summariseLists } from '../archive/read/lists.ts';
import { loadMailsInOrder, summarise } from '../archive/read/records.ts';
import type { Store } from '../store/dialect/dialect.ts';
import type { Database, MessageRow } from '../store/schema.ts';
import { ALL_LISTS, filterOf, linksOf } from './links.ts';
import type { Site } from './origin.ts';
import { bundlePage, bundlesPage, pageOf, PATCHES_PER_PAGE } from './pages/bundle-pages.tsx';
import { toHtml } from './pages/send.ts';

export async function summarisePage(db: Database, patches: MessageRow[], page = 1) {
  const ids = patches.slice((page - 1) * PATCHES_PER_PAGE, page * PATCHES_PER_PAGE).map(({ id }) => id);
  return summarise(db, await loadMailsInOrder(db, ids));
}

async function renderBundles(store: Store, { list, reader }: { list: string; reader?: string }) {
  const db = store.read;
  const bundles = await summariseBundles(db, await findBundles(db, { reader, list: filterOf(list) }));
  // Only a user is offered the lists to make a bundle on.
  const lists =
    list === ALL_LISTS && reader ? (await summariseLists(store, {})).map(({ name }) => name) : [list];
  return toHtml(bundlesPage(linksOf(list), bundles.reverse(), lists));
}

async function renderBundle(
  { read: db }: Store,
  { row, site, page: asked }: { row: BundleRow; site: Site; page: number },
) {
  const all = await loadBundlePatches(db, [row.id]);
  // Removing the last page's patches leads to a page that is gone.
  const page = Math.min(asked, pageOf(all.length));
  const bundle = { ...toBundleRecord(row, []), patchCount: all.length };
  const patches = await summarisePage(db, all, page);
  return toHtml(bundlePage(site, { bundle, page, patches, patchesHash: hashPatches(all) }));
}

export const BUNDLE_READS = {
  bundlesPage: renderBundles,
  bundlePage: renderBundle,
};
