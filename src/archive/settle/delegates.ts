// The delegate of each patch. It follows from what people set, the revisions and the rules, never from the order of mail.
import { isDeepStrictEqual } from 'node:util';
import { greatest, group } from 'd3-array';
import { loadLists, loadMails, type IndexedMail } from '../../store/index/messages.ts';
import { loadLaterRevisions, loadPreviousRevisions } from '../../store/index/series.ts';
import type { Database, DelegateRow, MessageRow } from '../../store/schema.ts';
import { loadLatestAnnotations, type AnnotationRow } from '../../store/tracking/annotations.ts';
import {
  findInheritingSeries,
  loadDelegates,
  loadRules,
  replaceDelegates,
  usesDelegation,
} from '../../store/tracking/delegates.ts';
import type { Change } from './changes.ts';
import { isCover, isCurrentPatch } from './current-patch.ts';
import { Marks } from './marks.ts';
import { chooseRule } from './path-rules.ts';

type Delegation = AnnotationRow<'delegations'>;
type Member = IndexedMail & { delegation: Delegation | undefined };

const titleOf = ({ facts }: Member) => facts.seriesPart?.title;

/** A series has a delegate when all of its patches have the same one. */
export function commonDelegate(patches: ({ delegate: string | null } | undefined)[]): string | null {
  const delegate = patches[0]?.delegate ?? null;
  return patches.every((patch) => patch?.delegate === delegate) ? delegate : null;
}

async function withLaterRevisions(db: Database, series: number[]): Promise<Set<number>> {
  const found = new Set(series);
  for (let newest = [...found]; newest.length > 0;)
    newest = (await loadLaterRevisions(db, newest))
      .map(({ later }) => later)
      .filter((id) => !found.has(id) && found.add(id));
  return found;
}

/** Maps these series, and all before them, to the series that each is the next version of. */
async function loadAncestry(db: Database, series: Set<number>): Promise<Map<number, number>> {
  const [previous, seen] = [new Map<number, number>(), new Set(series)];
  for (let oldest = [...series]; oldest.length > 0;) {
    const links = [...(await loadPreviousRevisions(db, oldest)).values()];
    for (const { later, earlier } of links) previous.set(later, earlier);
    oldest = links.map(({ earlier }) => earlier).filter((id) => !seen.has(id) && seen.add(id));
  }
  return previous;
}

async function withDelegations(db: Database, mails: IndexedMail[]): Promise<Member[]> {
  const latest = await loadLatestAnnotations(
    db,
    'delegations',
    mails.map(({ row }) => row.message_id),
  );
  return mails.map((mail) => {
    const delegation = latest.get(mail.row.message_id);
    return { ...mail, delegation: delegation?.is_auto ? undefined : delegation };
  });
}

/**
 * Finds what a person said of the same patch, or else of its whole series. `revisions` holds the delegated mails of
 * the patch's own series, and then those of each earlier revision.
 */
function inherit(mail: Member, revisions: Member[][]): Delegation | undefined {
  const newest = (members: Member[]) =>
    greatest(
      members.flatMap(({ delegation }) => delegation ?? []),
      ({ id }) => id,
    );
  for (const [age, members] of revisions.entries()) {
    const same = members.filter((other) =>
      age === 0 ? other.row.position === mail.row.position : titleOf(other) === titleOf(mail),
    );
    const whole = members.filter(
      ({ delegation, row }) => delegation?.is_for_series || (row.total ?? 1) === 1,
    );
    const found = newest(same) ?? newest(whole);
    if (found) return found;
  }
  return undefined;
}

async function computeDelegates(db: Database, series: Set<number>, pulls: number[]) {
  const previous = await loadAncestry(db, series);
  const members = await withDelegations(db, [
    ...(await loadMails(db, 'series', new Set([...series, ...previous.values()]))),
    ...(await loadMails(db, 'id', pulls)),
  ]);
  const delegated = group(
    members.filter(({ delegation }) => delegation),
    ({ row }) => row.series,
  );
  const mails = members.filter(({ row }) => row.series === null || series.has(row.series));
  const lists = group(
    await loadLists(
      db,
      mails.map(({ row }) => row.id),
    ),
    ({ message }) => message,
  );
  const rules = await loadRules(db);

  function decide(mail: Member): DelegateRow | undefined {
    const { id, message_id, series: own } = mail.row;
    const chain = new Set(own === null ? [] : [own]);
    for (const later of chain) chain.add(previous.get(later) ?? later);
    const set =
      mail.delegation ??
      inherit(
        mail,
        [...chain].map((each) => delegated.get(each) ?? []),
      );
    if (set)
      return {
        message_id,
        delegate: set.delegate,
        reason: mail.delegation ? 'person' : 'inherited',
        source: set.message_id,
      };
    const ofLists = rules.filter((rule) => lists.get(id)?.some(({ list }) => list === rule.list));
    const rule = chooseRule(ofLists, mail.facts.seriesPart?.files ?? []);
    return rule && { message_id, delegate: rule.delegate, reason: 'rule', source: rule.path };
  }

  const decided = new Map(mails.map((mail) => [mail.row, decide(mail)]));
  const patchesOf = group(mails.filter(isCurrentPatch), ({ row }) => row.series);
  for (const { row } of mails) {
    const patches = isCover(row)
      ? patchesOf.get(row.series)?.map((patch) => decided.get(patch.row))
      : undefined;
    if (!patches) continue;
    const [delegate, { message_id }] = [commonDelegate(patches), row];
    decided.set(
      row,
      delegate === null ? undefined : { message_id, delegate, reason: 'patches', source: message_id },
    );
  }
  return decided;
}

async function saveDelegates(db: Database, series: Set<number>, pulls: number[]): Promise<Change[]> {
  const decided = [...(await computeDelegates(db, series, pulls))];
  const stored = await loadDelegates(
    db,
    decided.map(([row]) => row.message_id),
  );
  const differing = decided.filter(
    ([row, now]) => !isDeepStrictEqual({ ...now }, { ...stored.get(row.message_id) }),
  );
  await replaceDelegates(
    db,
    differing.map(([row]) => row.message_id),
    differing.flatMap(([, now]) => now ?? []),
  );
  return differing
    .map(([row, now]) => ({
      type: 'delegate' as const,
      row,
      previousDelegate: stored.get(row.message_id)?.delegate ?? null,
      delegate: now?.delegate ?? null,
    }))
    .filter(({ previousDelegate, delegate }) => previousDelegate !== delegate);
}

/** Recomputes the delegates of what is marked, whose mails are `members`, and of all that may inherit from it. */
export async function settleDelegates(
  db: Database,
  marks: Marks,
  members: { row: MessageRow }[],
): Promise<Change[]> {
  if (!(await usesDelegation(db))) return [];
  // A revision that has just lost its link can be found only by what it inherited.
  const sources = [...marks.mails, ...members.map(({ row }) => row)].map(({ message_id }) => message_id);
  const affected = await withLaterRevisions(db, [
    ...marks.series,
    ...(await findInheritingSeries(db, sources)),
  ]);
  const pulls = members.flatMap(({ row }) => (row.series === null ? row.id : []));
  return saveDelegates(db, affected, pulls);
}
