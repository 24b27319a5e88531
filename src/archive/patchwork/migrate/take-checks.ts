import { CHECK_STATES } from '../../../query/tree.ts';
import { loadAnnotations } from '../../../store/tracking/annotations.ts';
import { BadInput } from '../../errors.ts';
import { annotate } from '../../tracking/annotate.ts';
import { CHECK, type NewCheck } from '../../tracking/checks.ts';
import { MAX_LENGTH } from '../../tracking/validate.ts';
import type { Transaction } from '../../transaction.ts';
import { idKindOf } from '../ids.ts';
import { parseTime, type Check } from './answers.ts';
import { ACTOR, beginAction, type Migration, type SurveyedCover } from './migration.ts';
import { findOnList, takeIds } from './take-ids.ts';
import { takeUsers } from './take-profiles.ts';

/** A check that is older than one that was posted here only joins the history. */
const OUTDATED_CHECK: typeof CHECK = {
  ...CHECK,
  parse: (check) => ({ ...CHECK.parse(check), is_latest: 0 }),
  apply: () => Promise.resolve([]),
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
function toNewCheck(migration: Migration, theirs: Check, of: string): NewCheck | undefined {
  const leaveOut = (part: string, fault: string) => {
    migration.report('left-out', `left out ${part}check ${theirs.id} of ${of}: ${fault}`);
    return undefined;
  };
  const state = CHECK_STATES.find((each) => each === theirs.state);
  if (!state) return leaveOut('', `expected one of ${CHECK_STATES.join(', ')}, got "${theirs.state}"`);
  if (Number.isNaN(parseTime(theirs.date))) return leaveOut('', `expected a date, got "${theirs.date}"`);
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

async function takeChecksOf(tx: Transaction, migration: Migration, messageId: string, checks: Check[]) {
  const stored = await loadAnnotations(tx.db, 'checks', { messageIds: [messageId] });
  const unmatched = new Set(stored);
  for (const theirs of checks.toSorted((a, b) => parseTime(a.date) - parseTime(b.date) || a.id - b.id)) {
    const check = toNewCheck(migration, theirs, `<${messageId}>`);
    if (!check) continue;
    const [by, time] = [theirs.user?.username ?? ACTOR, parseTime(theirs.date)];
    const ofContext = stored.filter(({ context }) => context === check.context.trim());
    let row = ofContext.find(
      (each) =>
        unmatched.has(each) && each.created === time && each.actor === by && each.state === check.state,
    );
    if (!row) {
      const kind = ofContext.some(({ created }) => created > time) ? OUTDATED_CHECK : CHECK;
      const action = await beginAction(tx, by, time);
      await annotate(action, kind, [{ messageId, wholeSeries: false }], check);
      [row] = await loadAnnotations(tx.db, 'checks', { actions: [action.id] });
      migration.changes.checks++;
    }
    if (!row) continue;
    unmatched.delete(row);
    await takeIds(tx.db, migration, [{ kind: 'check', id: theirs.id, key: String(row.id), list: '' }]);
  }
}

/** Each check keeps its user, its time and its id. */
export async function takeChecks(tx: Transaction, migration: Migration, checks: Map<SurveyedCover, Check[]>) {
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
