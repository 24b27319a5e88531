// A list's rules hand each patch to a user by the paths that it changes. They hold for old mail as for new.
import type { Store } from '../../store/dialect/dialect.ts';
import type { Database } from '../../store/schema.ts';
import { deleteRule, insertRule, loadRules, type RuleRow } from '../../store/tracking/delegates.ts';
import { requireUser } from '../access/tokens.ts';
import { NotFound } from '../errors.ts';
import { toIso } from '../phrases/time.ts';
import type { Change } from '../settle/changes.ts';
import { isOpen } from '../settle/state-rules.ts';
import { inTransaction, type Transaction } from '../transaction.ts';
import { nameOf, requireList, type Actor } from './action.ts';
import { requireName } from './validate.ts';
import { parsePath, settleList } from './whole-list.ts';

export interface Rule {
  list: string;
  path: string;
  delegate: string;
}
export type RuleRecord = Rule & { by: string; date: string };

function toRecord({ list, path, delegate, actor, created }: Omit<RuleRow, 'id'>): RuleRecord {
  return { list, path, delegate, by: actor, date: toIso(created) };
}

/** Returns how many open patches changed hands. Finished patches change too, but that is no news. */
function applyRules(tx: Transaction, list: string): Promise<number> {
  const isOfOpenPatch = (change: Change) =>
    change.type === 'delegate' && change.row.kind !== 'cover' && isOpen(change.row.state);
  return settleList(tx, list, isOfOpenPatch);
}

/** Adds a rule, or gives the rule for that path another delegate. */
export async function setRule(store: Store, { list, path, delegate }: Rule, by: Actor) {
  requireName('the name of the person who sets the rule', nameOf(by));
  requireList(by, [list], 'this rule');
  const rule = { list, path: parsePath(path), delegate: await requireUser(store.read, delegate) };
  return inTransaction(store, async (tx) => {
    const row = { ...rule, actor: nameOf(by), created: tx.now };
    await deleteRule(tx.db, list, rule.path);
    await insertRule(tx.db, row);
    return { ...toRecord(row), changed: await applyRules(tx, list) };
  });
}

export async function removeRule(store: Store, { list, path }: Omit<Rule, 'delegate'>, by: Actor) {
  requireList(by, [list], 'this rule');
  return inTransaction(store, async (tx) => {
    const row = await deleteRule(tx.db, list, parsePath(path));
    if (!row) throw new NotFound(`the list ${list} has no rule for "${path}"`);
    return { ...toRecord(row), changed: await applyRules(tx, list) };
  });
}

export async function listRules(db: Database, list?: string): Promise<RuleRecord[]> {
  return (await loadRules(db)).filter((rule) => list === undefined || rule.list === list).map(toRecord);
}
