import { BadInput } from '../../archive/errors.ts';
import { beginAction } from '../../archive/tracking/action.ts';
import { annotate } from '../../archive/tracking/annotate.ts';
import { CHECK, type NewCheck } from '../../archive/tracking/checks.ts';
import { MAX_LENGTH } from '../../archive/tracking/validate.ts';
import type { Transaction } from '../../archive/transaction.ts';
import { CHECK_STATES } from '../../query/tree.ts';
import type { Row } from '../../store/durable-schema.ts';
import { loadAnnotations } from '../../store/tracking/annotations.ts';
import { idKindOf } from '../model/ids.ts';
import { loadMigrated, saveMigrated } from '../store/migrated.ts';
import { parseTime, type Check } from './answers.ts';
import { fieldKey } from './merge.ts';
import { ACTOR, type Migration, type SurveyedCover } from './migration.ts';
import type { Moment } from './site-clock.ts';
import { findOnList, takeIds } from './take-ids.ts';
import { takeUsers } from './take-profiles.ts';

export type TimedCheck = Check & { moment: Moment | undefined };

/** A check that is older than one that was posted here only joins the history. */
const OUTDATED_CHECK: typeof CHECK = {
  ...CHECK,
  parse: (check) => ({ ...CHECK.parse(check), is_latest: 0 }),
  apply() {},
};

function faultOf(check: NewCheck): string | undefined {
  try {
    CHECK.parse(check);
    return undefined;
  } catch (error) {
    if (error instanceof BadInput) return error.message;
    throw error;
  }
}

/** Patchwork takes longer descriptions and more kinds of URL than we do. The result matters more than those. */
function toNewCheck(migration: Migration, theirs: TimedCheck, of: string): NewCheck | undefined {
  const leaveOut = (part: string, fault: string) => {
    migration.report('left-out', `left out ${part}check ${theirs.id} of ${of}: ${fault}`);
    return undefined;
  };
  const state = CHECK_STATES.find((each) => each === theirs.state);
  if (!state) return leaveOut('', `expected one of ${CHECK_STATES.join(', ')}, got "${theirs.state}"`);
  if (!theirs.moment) return leaveOut('', `expected a date, got "${theirs.date}"`);
  const bare = { context: theirs.context, state };
  const [url, description] = [theirs.target_url, theirs.description];
  const [fault, urlFault, textFault] = [bare, { ...bare, url }, { ...bare, description }].map(faultOf);
  if (fault) return leaveOut('', fault);
  if (urlFault) leaveOut('the URL of ', urlFault);
  if (textFault) leaveOut('the end of ', textFault);
  return {
    ...bare,
    url: urlFault ? null : url,
    description: textFault
      ? description?.slice(0, MAX_LENGTH.description).replace(/\p{Cs}$/u, '')
      : description,
  };
}

/** Tells whether Patchwork's check takes the place of one that was posted here. */
function replaces(migration: Migration, { state }: NewCheck, moment: Moment, ours: Row<'checks'>): boolean {
  if (moment.earliest > ours.created) return true;
  if (moment.latest < ours.created) return false;
  // Either may be the later one. A test is pending before it has a result.
  const isOnePending = (state === 'pending') !== (ours.state === 'pending');
  if (!isOnePending && moment.isZoneKnown) return moment.time > ours.created;
  if (isOnePending && ours.state === 'pending') return true;
  if (state !== ours.state)
    migration.report(
      'set-here',
      `kept the check ${ours.context} of <${ours.message_id}>: it is "${ours.state}" here, and "${state}" in Patchwork, whose date does not show which came last`,
    );
  return false;
}

const actorOf = ({ user }: Check) => user?.username ?? ACTOR;

async function takeChecksOf(tx: Transaction, migration: Migration, messageId: string, checks: TimedCheck[]) {
  const keyOf = ({ id }: Check) => fieldKey(migration, { of: `<${messageId}>`, name: `check ${id}` });
  const migrated = await loadMigrated(tx.db, checks.map(keyOf));
  const postedHere = new Set(await loadAnnotations(tx.db, 'checks', { messageIds: [messageId] }));
  function findTaken(theirs: Check) {
    // Format 2 did not note its checks, and read their dates as UTC.
    const row = [...postedHere].find(({ id, created, actor, context, state }) =>
      migrated.has(keyOf(theirs))
        ? String(id) === migrated.get(keyOf(theirs)) && context === theirs.context.trim()
        : created === parseTime(theirs.date) &&
          actor === actorOf(theirs) &&
          context === theirs.context.trim() &&
          state === theirs.state,
    );
    if (row) postedHere.delete(row);
    return row;
  }
  // Ids rise with time, even while the site's clock is put back.
  const inOrder = checks.toSorted((a, b) => a.id - b.id).map((each) => [each, findTaken(each)] as const);

  for (const [theirs, taken] of inOrder) {
    const check = toNewCheck(migration, theirs, `<${messageId}>`);
    const { moment } = theirs;
    if (!check || !moment) continue;
    let row = taken;
    if (!row) {
      const ours = [...postedHere].find(
        ({ context, is_latest }) => is_latest && context === check.context.trim(),
      );
      const kind = !ours || replaces(migration, check, moment, ours) ? CHECK : OUTDATED_CHECK;
      if (ours && kind === CHECK) postedHere.delete(ours);
      const action = await beginAction({ ...tx, now: Math.min(moment.time, tx.now) }, actorOf(theirs));
      await annotate(action, kind, [{ messageId, wholeSeries: false }], check);
      [row] = await loadAnnotations(tx.db, 'checks', { actions: [action.id] });
      if (row) await saveMigrated(tx.db, keyOf(theirs), String(row.id));
      migration.changes.checks++;
    }
    if (row)
      await takeIds(tx.db, migration, [{ kind: 'check', id: theirs.id, key: String(row.id), list: '' }]);
  }
}

/** Each check keeps its user, its time and its id. */
export async function takeChecks(
  tx: Transaction,
  migration: Migration,
  checks: Map<SurveyedCover, TimedCheck[]>,
) {
  await takeUsers(
    tx.db,
    migration,
    [...checks.values()].flat().map(({ user }) => user),
  );
  const rows = await findOnList(tx.db, migration.list, [...checks.keys()]);
  for (const [{ messageId }, ofPatch] of checks) {
    const row = rows.get(messageId);
    if (row && idKindOf(row) === 'patch' && ofPatch.length > 0)
      await takeChecksOf(tx, migration, messageId, ofPatch);
  }
}
