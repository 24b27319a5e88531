// The senders whom the operator trusts to report landings on a list. That holds for old mail as for new.
import { parseTypedPerson } from '../../mail/person.ts';
import { insertMissingRows } from '../../store/chunks.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import {
  countReported,
  deleteReporter,
  loadKeysNamedBy,
  loadReporters,
} from '../../store/landing/reports.ts';
import type { Database } from '../../store/schema.ts';
import { BadInput, NotFound } from '../errors.ts';
import { DEFAULT_REPORTERS, isDefaultReporter } from '../people/reporters.ts';
import { toIso } from '../phrases/time.ts';
import { markNamed } from '../settle/report-marks.ts';
import { HISTORY, inTransaction, settleDeferred, type Transaction } from '../transaction.ts';
import { requireName } from './validate.ts';

export interface Reporter {
  list: string;
  address: string;
}

/** All but `address` is null for a reporter that every list trusts. */
export interface ReporterRecord {
  list: string | null;
  address: string;
  by: string | null;
  date: string | null;
}

function parseAddress(typed: string): string {
  const address = parseTypedPerson(typed).email?.toLowerCase();
  if (!address || address.includes('*') || typed.split('@').length > 2)
    throw new BadInput(`expected one address, such as ada@example.org, got "${typed}"`);
  if (isDefaultReporter(address))
    throw new BadInput(`every list trusts ${address}, and that cannot be changed`);
  return address;
}

/** Returns how many more patches and pull requests are reported now. Old reports are no news. */
async function applyTrust(tx: Transaction, address: string): Promise<number> {
  await settleDeferred(tx);
  const before = await countReported(tx.db);
  await markNamed(tx.db, tx.marks(), await loadKeysNamedBy(tx.db, 'sender', [address]));
  await tx.settle();
  return (await countReported(tx.db)) - before;
}

export async function addReporter(store: Store, { list, address: typed }: Reporter, by: string) {
  requireName('the name of the person who adds the reporter', by);
  const address = parseAddress(typed);
  const add = async (tx: Transaction) => {
    await insertMissingRows(tx.db, 'reporters', [{ list, address, actor: by, created: tx.now }]);
    return { list, address, changed: await applyTrust(tx, address) };
  };
  return inTransaction(store, add, HISTORY);
}

export async function removeReporter(store: Store, { list, address: typed }: Reporter) {
  const address = parseAddress(typed);
  const remove = async (tx: Transaction) => {
    if (!(await deleteReporter(tx.db, list, address)))
      throw new NotFound(`the list ${list} has no reporter "${address}"`);
    return { list, address, changed: Math.abs(await applyTrust(tx, address)) };
  };
  return inTransaction(store, remove, HISTORY);
}

export async function listReporters(db: Database, list?: string): Promise<ReporterRecord[]> {
  const named = (await loadReporters(db)).filter((row) => list === undefined || row.list === list);
  return [
    ...DEFAULT_REPORTERS.map((address) => ({ list: null, address, by: null, date: null })),
    ...named.map((row) => ({
      list: row.list,
      address: row.address,
      by: row.actor,
      date: toIso(row.created),
    })),
  ];
}
