import { loadPatchesOf } from '../../archive/bundles/read.ts';
import type { BundleRow } from '../../store/bundles/bundles.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { loadEmbedder } from './embedded.ts';
import type { ApiRoot } from './route.ts';
import { encodeSegment } from '../../archive/phrases/segment.ts';

export async function readPatchworkBundles(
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
