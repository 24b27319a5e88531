// The patches that someone picked for a bundle, and the bundles that can take them.
import { ascending, groups, min, sort } from 'd3-array';
import type { Database, MessageRow } from '../../store/schema.ts';
import type { Token } from '../access/tokens.ts';
import { isCover } from '../settle/current-patch.ts';
import { mayWriteOn, requireList } from '../tracking/action.ts';
import { resolveTargets, type AnnotationTarget } from '../tracking/targets.ts';
import { findBundles, summariseBundles } from './read.ts';
import { BadBundle, requireCommonList, requireFew } from './write.ts';

/** Pages list the newest first, but patches apply oldest first, and those of a series in its own order. */
export async function selectPatches(db: Database, targets: AnnotationTarget[]): Promise<MessageRow[]> {
  requireFew(targets.length);
  const mails = (await resolveTargets(db, targets)).flatMap((target) => target.mails);
  const patches = [...new Map(mails.map((row) => [row.id, row])).values()].filter((row) => !isCover(row));
  if (patches.length === 0)
    throw new BadBundle(
      'patches',
      'expected a patch, got only a cover letter whose patches have not arrived',
    );
  requireFew(patches.length);
  return groups(patches, ({ id, series }) => series ?? id)
    .map(([, rows]) => ({
      rows: sort(rows, ({ position }) => position),
      date: min(rows, ({ date }) => date),
    }))
    .sort((a, b) => ascending(a.date ?? 0, b.date ?? 0))
    .flatMap(({ rows }) => rows);
}

/** Gives the lists on which the actor could make a bundle of these patches, and their own bundles there. */
export async function findBundlesFor(db: Database, patches: MessageRow[], actor: Token) {
  const common = await requireCommonList(db, patches);
  requireList(actor, common, 'the bundle');
  const lists = common.filter((list) => mayWriteOn(actor, [list]));
  const own = await findBundles(db, { reader: actor.name, owner: actor.name });
  return {
    lists,
    bundles: await summariseBundles(db, own.filter(({ list }) => lists.includes(list)).reverse()),
  };
}
