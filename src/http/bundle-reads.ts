import {
  describeBundles,
  findBundles,
  loadBundlePatches,
  loadPatchesOf,
  toBundleRecord,
  type BundleRow,
} from '../archive/bundles/read.ts';
import { loadMailsInOrder, summarise } from '../archive/read/records.ts';
import type { Store } from '../store/dialect/dialect.ts';
import { encodeSegment, filterOf, linksOf } from './links.ts';
import { bundlePage, bundlesPage, type Site } from './pages/bundle-pages.tsx';
import { toHtml } from './pages/send.ts';
import { loadEmbedder } from '../patchwork/http/embedded.ts';
import type { ApiRoot } from '../patchwork/http/route.ts';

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

async function readPatchworkBundles(
  { read: db }: Store,
  { root, bundles }: { root: ApiRoot; bundles: BundleRow[] },
) {
  const patchesOf = await loadPatchesOf(db, bundles);
  const embed = await loadEmbedder(db, root, { mails: bundles.flatMap(patchesOf) });
  return bundles.map((bundle) => {
    const { id, list, name, owner } = bundle;
    const page = `${root.archiveUrl}/bundle/${encodeSegment(owner)}/${encodeSegment(name)}/`;
    return {
      id,
      url: `${root.api}/bundles/${id}/`,
      ...embed.since(1.1, { web_url: page }),
      project: embed.project(list),
      name,
      owner: embed.user(owner),
      patches: patchesOf(bundle).map((row) => embed.mail(row, list)),
      public: bundle.is_public === 1,
      mbox: `${page}mbox/`,
    };
  });
}

export const BUNDLE_READS = {
  bundlesPage: renderBundles,
  bundlePage: renderBundle,
  patchworkBundles: readPatchworkBundles,
};
