// Takes over what Patchwork's lists say of patches and covers: ids, states, delegates, commit references and archived flags.
import { group } from 'd3-array';
import { beginAction } from '../../archive/tracking/action.ts';
import { annotate } from '../../archive/tracking/annotate.ts';
import { DECISION } from '../../archive/tracking/decisions.ts';
import { DELEGATION } from '../../archive/tracking/delegations.ts';
import type { Transaction } from '../../archive/transaction.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { loadLatestAnnotations } from '../../store/tracking/annotations.ts';
import { loadDelegates } from '../../store/tracking/delegates.ts';
import type { Claim } from '../model/adopt-ids.ts';
import { idKindOf } from '../model/ids.ts';
import { setProjectFields } from '../model/project-fields.ts';
import { loadProjectFields } from '../store/project-fields.ts';
import { chooseChanges } from './merge.ts';
import { ACTOR, type Migration, type SurveyedCover, type SurveyedPatch } from './migration.ts';
import { claimsOf, findOnList, takeIds } from './take-ids.ts';

const messageIdsOf = (mails: { messageId: string }[]) => mails.map(({ messageId }) => messageId);
const targetsOf = (mails: { messageId: string }[]) =>
  mails.map(({ messageId }) => ({ messageId, wholeSeries: false }));
const fieldOf = (messageId: string, name: string) => ({ messageId, of: `<${messageId}>`, name });
const noteOf = ({ project, client }: Migration) => `from ${project.link_name} at ${client.api.host}`;

/** Returns the mails that are of the same kind here. `numbered` holds the series whose ids were claimed before. */
export async function takeMailIds<Mail extends SurveyedCover>(
  db: Database,
  migration: Migration,
  kind: 'patch' | 'cover',
  mails: Mail[],
  numbered: Set<number>,
): Promise<Mail[]> {
  const { list } = migration;
  const rows = await findOnList(db, list, mails);
  const claims: Claim[] = [];
  const isOfKind = (mail: Mail, row: MessageRow | undefined) => {
    if (row && idKindOf(row) === kind) return true;
    const reason = row
      ? `is of the kind "${row.kind}" here`
      : 'was skipped, was removed from the archive, or could not be read';
    const state = 'state' in mail ? ` (${String(mail.state)})` : '';
    migration.report(
      'left-out',
      `left out the fields of ${kind} ${mail.id}${state}: <${mail.messageId}> ${reason}`,
    );
    return false;
  };
  for (const mail of mails) {
    const row = rows.get(mail.messageId);
    if (!row) continue;
    claims.push(...claimsOf(kind, mail, mail.messageId, list));
    for (const { id } of row.state === null ? [] : (mail.series ?? []))
      if (!numbered.has(id) && numbered.add(id))
        claims.push({ kind: 'series', id, key: mail.messageId, list });
  }
  await takeIds(db, migration, claims);
  return mails.filter((mail) => isOfKind(mail, rows.get(mail.messageId)));
}

async function takeStates(tx: Transaction, migration: Migration, patches: SurveyedPatch[]): Promise<void> {
  const decisions = await loadLatestAnnotations(tx.db, 'decisions', messageIdsOf(patches));
  const fields = patches.map(({ messageId, ourState }) => ({
    ...fieldOf(messageId, 'state'),
    // Every patch starts as new there, so that is nobody's decision.
    theirs: ourState === 'new' ? null : ourState,
    ours: decisions.get(messageId)?.state ?? null,
  }));
  for (const [state, same] of group(await chooseChanges(tx.db, migration, fields), ({ theirs }) => theirs)) {
    await annotate(await beginAction(tx, ACTOR), DECISION, targetsOf(same), {
      state,
      note: noteOf(migration),
    });
    migration.changes.states += same.length;
  }
}

async function takeDelegates(tx: Transaction, migration: Migration, patches: SurveyedPatch[]): Promise<void> {
  const delegations = await loadLatestAnnotations(tx.db, 'delegations', messageIdsOf(patches));
  const fields = patches.map(({ messageId, delegate }) => {
    const latest = delegations.get(messageId);
    const isClearedHere = latest && !latest.is_auto && latest.actor !== ACTOR;
    const ours = latest?.delegate ?? (isClearedHere ? '(nobody)' : null);
    return { ...fieldOf(messageId, 'delegate'), theirs: delegate?.username ?? null, ours };
  });
  for (const [name, same] of group(await chooseChanges(tx.db, migration, fields), ({ theirs }) => theirs)) {
    const delegation = { delegate: name ?? { auto: true as const }, note: noteOf(migration) };
    await annotate(await beginAction(tx, ACTOR), DELEGATION, targetsOf(same), delegation);
    migration.changes.delegates += same.length;
  }
}

/** Here a delegate passes on to later revisions. One from Patchwork must not reach a revision that has none there. */
export async function stopInheritance(tx: Transaction, migration: Migration, patches: SurveyedPatch[]) {
  const delegates = await loadDelegates(tx.db, messageIdsOf(patches.filter(({ delegate }) => !delegate)));
  const inherited = [...delegates.values()].filter(
    ({ delegate, reason }) => delegate && reason === 'inherited',
  );
  const concerned = inherited.flatMap(({ message_id, source }) => [message_id, source]);
  const latest = await loadLatestAnnotations(tx.db, 'delegations', concerned);
  const heirs = inherited
    .filter(
      ({ message_id, source }) =>
        latest.get(source)?.actor === ACTOR && (latest.get(message_id)?.actor ?? ACTOR) === ACTOR,
    )
    .map(({ message_id }) => ({ messageId: message_id }));
  if (heirs.length > 0)
    await annotate(await beginAction(tx, ACTOR), DELEGATION, targetsOf(heirs), {
      delegate: null,
      note: noteOf(migration),
    });
}

async function takeMarks({ db }: Transaction, migration: Migration, patches: SurveyedPatch[]): Promise<void> {
  const { list, changes } = migration;
  const stored = (await loadProjectFields(db, messageIdsOf(patches))).filter((row) => row.list === list);
  const marksOf = new Map(stored.map((row) => [row.message_id, row]));
  const fields = patches.flatMap(({ messageId, archived, commit_ref }) => [
    {
      ...fieldOf(messageId, 'archived flag'),
      theirs: archived || null,
      ours: marksOf.get(messageId)?.archived ? true : null,
      projectFields: { archived },
      count: 'archived' as const,
    },
    {
      ...fieldOf(messageId, 'commit reference'),
      theirs: commit_ref || null,
      ours: marksOf.get(messageId)?.commit_ref ?? null,
      projectFields: { commitRef: commit_ref || null },
      count: 'commitRefs' as const,
    },
  ]);
  for (const { messageId, projectFields, count } of await chooseChanges(db, migration, fields)) {
    await setProjectFields(db, { message_id: messageId, list }, projectFields, ACTOR);
    changes[count]++;
  }
}

export async function takeFields(tx: Transaction, migration: Migration, patches: SurveyedPatch[]) {
  for (const take of [takeStates, takeDelegates, takeMarks]) await take(tx, migration, patches);
}
