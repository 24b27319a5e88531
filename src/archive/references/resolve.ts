// Finds what the prerequisites of one series name. No result is stored, so none can be outdated.
import { group, least } from 'd3-array';
import type { Aliases } from '../../assemble/aliases.ts';
import { prerequisitesOf } from '../../assemble/mail-facts.ts';
import {
  byNearness,
  choosePatches,
  trustedBearers,
  trustedForChangeId,
} from '../../assemble/prerequisites.ts';
import { lookupKeyOf } from '../../assemble/series-fingerprint.ts';
import { MAX_PREREQUISITES, type Prerequisite } from '../../patch/prerequisites.ts';
import { findByMessageIds, loadMails, loadRows, type IndexedMail } from '../../store/index/messages.ts';
import { seriesWithKeys } from '../../store/index/series.ts';
import { findByPatchIds } from '../../store/references/prerequisites.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { isCurrentPatch } from '../settle/current-patch.ts';
import { findNamedCommit } from './commits.ts';
import { findByNumber } from './numberings.ts';

/** A series that is needed: all of it, or only these patches. */
export interface Need {
  series: number;
  patches: MessageRow[] | 'all';
}

export interface Resolution {
  /** In the order in which they were named. */
  needs: Need[];
  missing: Prerequisite[];
  isOverLimit: boolean;
}

interface Named {
  prerequisite: Prerequisite;
  mail: IndexedMail;
}

/** `met` is a prerequisite that asks for nothing more, such as a commit that came from no mail. */
type Target = Need | 'met' | undefined;

const toBearer = (mail: IndexedMail) => ({ ...mail, series: mail.row.series ?? 0 });
const whole = (series: number | null | undefined): Target =>
  series ? { series, patches: 'all' } : undefined;

/** A link often leads to a reply in the thread of the series that is meant. */
async function seriesOfMail(db: Database, messageId: string): Promise<number | null | undefined> {
  const [row] = await findByMessageIds(db, [messageId]);
  return row?.series ?? (await loadRows(db, 'id', row?.about ? [row.about] : []))[0]?.series;
}

async function findByChangeId(
  db: Database,
  aliases: Aliases,
  { prerequisite, mail }: Named,
): Promise<Target> {
  const { value, version } = prerequisite;
  const ids = (await seriesWithKeys(db, [lookupKeyOf('change', value)])).map(({ id }) => id);
  const bearers = (await loadMails(db, 'id', ids))
    .filter(({ facts }) => facts.seriesPart?.changeId === value)
    .map(toBearer);
  const fitting = trustedForChangeId(bearers, mail.facts, aliases).filter(
    ({ row }) => version === undefined || row.version === version,
  );
  return whole(least(fitting, byNearness(mail.facts))?.series);
}

async function findTarget(db: Database, aliases: Aliases, named: Named): Promise<Target> {
  const { kind, value } = named.prerequisite;
  switch (kind) {
    case 'message-id':
      return whole(await seriesOfMail(db, value));
    case 'change-id':
      return findByChangeId(db, aliases, named);
    case 'commit': {
      const found = await findNamedCommit(db, value);
      const patches = await loadRows(
        db,
        'id',
        found?.patches.slice(0, 1).map(({ message }) => message) ?? [],
      );
      return patches[0]?.series ? { series: patches[0].series, patches } : found && 'met';
    }
    default: {
      const messageId = await findByNumber(db, named.prerequisite, named.mail.row.id);
      return messageId === undefined ? undefined : whole(await seriesOfMail(db, messageId));
    }
  }
}

/** Resolves the patch ids together. One that the series has itself, or that a series named whole has, is met. */
async function findPatches(db: Database, aliases: Aliases, named: Named[], included: Set<number>) {
  const dependent = named[0]?.mail.facts;
  if (!dependent) return [];
  const ids = named.map(({ prerequisite }) => prerequisite.value);
  const mails = await loadMails(
    db,
    'id',
    (await findByPatchIds(db, ids)).map(({ id }) => id),
  );
  const bearers = group(mails.map(toBearer), ({ row }) => row.patch_id);
  const isMet = (id: string) => bearers.get(id)?.some(({ series }) => included.has(series));
  const trusted = ids.map((id) =>
    isMet(id) ? [] : trustedBearers(bearers.get(id) ?? [], dependent, aliases),
  );
  return choosePatches(trusted, dependent).map((patch, at): Target => {
    if (isMet(ids[at] ?? '')) return 'met';
    return patch && { series: patch.series, patches: [patch.row] };
  });
}

/** b4 names a series twice, by one line and by the patch ids under it. It is enough that one of the two is found. */
async function joinExpansions(db: Database, named: Named[], targets: Map<Named, Target>): Promise<void> {
  for (const [at, each] of named.entries()) {
    if (!each.prerequisite.isExpanded) continue;
    const rest = named.slice(at + 1);
    const end = rest.findIndex(({ prerequisite }) => prerequisite.kind !== 'patch-id');
    const patchIds = end < 0 ? rest : rest.slice(0, end);
    const target = targets.get(each);
    if (typeof target === 'object') {
      const patches = (await loadRows(db, 'series', [target.series])).filter((row) =>
        isCurrentPatch({ row }),
      );
      for (const patchId of patchIds.slice(0, patches.length)) targets.set(patchId, 'met');
    } else if (patchIds.length > 0 && patchIds.every((patchId) => targets.get(patchId)))
      targets.set(each, 'met');
  }
}

function mergeNeeds(needs: Need[]): Need[] {
  return [...group(needs, ({ series }) => series)].map(([series, same]) => ({
    series,
    patches: same.some(({ patches }) => patches === 'all')
      ? 'all'
      : same.flatMap(({ patches }) => (patches === 'all' ? [] : patches)),
  }));
}

/** `mails` are those of the series by position, and then the replies that speak for it. */
export async function resolvePrerequisites(
  db: Database,
  aliases: Aliases,
  mails: IndexedMail[],
): Promise<Resolution> {
  const own = mails[0]?.row.series ?? 0;
  const all = mails
    .filter(({ row }) => !row.replaced && !row.is_notice)
    .flatMap((mail) => prerequisitesOf(mail.facts).map((prerequisite) => ({ prerequisite, mail })));
  const distinct = group(all, ({ prerequisite: { kind, value, version } }) => `${kind} ${value} ${version}`);
  const named = [...distinct.values()].flatMap((same) => same[0] ?? []).slice(0, MAX_PREREQUISITES);

  const targets = new Map<Named, Target>();
  const included = new Set([own]);
  for (const each of named) {
    const target = await findTarget(db, aliases, each);
    // One patch may name another of its own series. Only a mail that names itself makes a cycle.
    const isInternal =
      typeof target === 'object' &&
      target.series === own &&
      each.prerequisite.value !== each.mail.row.message_id;
    targets.set(each, isInternal ? 'met' : target);
    if (typeof target === 'object' && target.patches === 'all') included.add(target.series);
  }
  const patchIds = named.filter(({ prerequisite }) => prerequisite.kind === 'patch-id');
  const patches = await findPatches(db, aliases, patchIds, included);
  patchIds.forEach((each, at) => targets.set(each, patches[at]));
  await joinExpansions(db, named, targets);

  return {
    needs: mergeNeeds([...targets.values()].filter((target) => typeof target === 'object')),
    missing: named.flatMap((each) => (targets.get(each) ? [] : each.prerequisite)),
    isOverLimit: distinct.size > MAX_PREREQUISITES,
  };
}
