import {
  describeBundles,
  findBundles,
  loadBundlePatches,
  toBundleRecord,
  type BundleRow,
} from '../archive/bundles/read.ts';
import { loadMailsInOrder, summarise } from '../archive/read/records.ts';
import type { Store } from '../store/dialect/dialect.ts';
import { filterOf, linksOf } from './links.ts';
import type { Site } from './origin.ts';
import { bundlePage, bundlesPage } from './pages/bundle-pages.tsx';
import { toHtml } from './pages/send.ts';

async function renderBundles({ read: db }: Store, { list, reader }: { list: string; reader?: string }) {
  const bundles = await describeBundles(db, await findBundles(db, { reader, list: filterOf(list) }));
  return toHtml(bundlesPage(linksOf(list), bundles.reverse()));
}

async function renderBundle({ read: db }: Store, { row, site }: { row: BundleRow; site: Site }) {
  const patches = await loadBundlePatches(db, [row.id]);
  const mails = await loadMailsInOrder(
    db,
    patches.map(({ id }) => id),
  );
  return toHtml(
    bundlePage(linksOf(row.list), site, toBundleRecord(row, patches), await summarise(db, mails)),
  );
}

export const BUNDLE_READS = {
  bundlesPage: renderBundles,
  bundlePage: renderBundle,
};
