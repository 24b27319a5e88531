import { addReceipts } from '../../store/ingest/raw-mails.ts';
import type { WithdrawalRow } from '../../store/ingest/schema.ts';
import { loadWithdrawals, updateWithdrawals } from '../../store/ingest/withdrawals.ts';
import type { Database } from '../../store/schema.ts';

interface Arrival {
  raw: number;
  lists: string[];
  /** It comes from a source that can withdraw mail, and that therefore has it again. */
  canBePurged?: boolean | undefined;
}

/** Gives these withdrawn copies their receipts again. They must then be indexed. */
export function restoreReceipts(db: Database, rows: WithdrawalRow[]): Promise<Set<number>> {
  return addReceipts(
    db,
    rows.flatMap(({ raw, list, origin, status }) => (status === 'withdrawn' ? { raw, list, origin } : [])),
  );
}

/** Ends the withdrawal of stored copies that have arrived again. Returns the copies that return with them. */
export async function noteArrivals(db: Database, arrivals: Arrival[]): Promise<Set<number>> {
  const arrivalOf = new Map(
    arrivals.flatMap((each) => each.lists.map((list) => [`${each.raw} ${list}`, each])),
  );
  const raws = arrivals.map(({ raw }) => raw);
  const ends = ({ list, status }: WithdrawalRow, raw: number | null) => {
    const arrival = arrivalOf.get(`${raw} ${list}`);
    return !!arrival && (status === 'withdrawn' || (status !== 'returned' && !!arrival.canBePurged));
  };
  const own = (await loadWithdrawals(db, 'raw', raws)).filter((row) => ends(row, row.raw));
  if (own.length === 0) return new Set();
  const companions = (await loadWithdrawals(db, 'cause', raws)).filter((row) => ends(row, row.cause));
  await updateWithdrawals(db, [...own, ...companions], { status: 'returned', actor: null });
  return restoreReceipts(db, companions);
}
