// Who may give a maintainer's commands.
import { loadLists, loadMails } from '../../store/index/messages.ts';
import { loadMaintainersOf, loadRepositoriesOf } from '../../store/reviewers/maintainers.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { hasScope, listTokens } from '../access/tokens.ts';
import { Forbidden } from '../errors.ts';
import { loadAddressesOf } from '../people/contributors.ts';
import { actorName } from '../phrases/actor.ts';
import { filesOf } from '../reviewers/subject.ts';
import { isCurrentPatch } from '../settle/current-patch.ts';
import { mayWriteOn } from '../tracking/action.ts';
import type { AnnotationTarget } from '../tracking/targets.ts';

/** No file is in nearly so many sections of MAINTAINERS. */
const MAX_SECTIONS = 1000;

export interface Maintainer {
  name: string;
  lists: string[] | null;
  /** The whole series, or those patches of it that touch their files. */
  targets: AnnotationTarget[];
}

export async function requireMaintainer(db: Database, address: string, row: MessageRow): Promise<Maintainer> {
  const whole = [{ messageId: row.message_id, wholeSeries: true }];
  const lists = (await loadLists(db, [row.id])).map(({ list }) => list);
  const token = (await listTokens(db)).find(
    (each) => each.email === address && !each.revoked && hasScope(each, 'state') && mayWriteOn(each, lists),
  );
  if (token) return { name: token.name, lists: token.lists, targets: whole };

  const series = row.series === null ? [] : [row.series];
  const repositories = (await loadRepositoriesOf(db, row.series ?? row.id)).map(({ id }) => id);
  const addresses = await loadAddressesOf(db, address);
  const patches = (await loadMails(db, 'series', series)).filter(isCurrentPatch);
  const targets: AnnotationTarget[] = [];
  for (const patch of patches) {
    const people = await loadMaintainersOf(db, repositories, filesOf(patch.facts), MAX_SECTIONS);
    if (people.some((each) => each.role === 'maintainer' && addresses.includes(each.address)))
      targets.push({ messageId: patch.row.message_id, wholeSeries: false });
  }
  if (targets.length === 0)
    throw new Forbidden(
      `only a maintainer can give this command, and neither a token for this list nor MAINTAINERS for these files names ${address}; an author can write "patchtrail: withdraw"`,
    );
  return {
    name: actorName(address, 'maintainer'),
    lists: null,
    targets: targets.length === patches.length ? whole : targets,
  };
}
