// A purged mail leaves no trace in its source, so it is found by comparing the receipts with what the source has.
import type { Inventory } from '../../sources/source.ts';
import { findReceiptsFrom } from '../../store/ingest/receipts.ts';
import { listWithdrawals } from '../../store/ingest/withdrawals.ts';
import type { Database } from '../../store/schema.ts';
import { formatCount } from '../phrases/count.ts';

export interface Purge {
  raws: number[];
  isDoubtful: boolean;
}

/** Finds the stored copies that the source no longer has. */
export async function findPurged(
  db: Database,
  list: string,
  { prefix, origins, purges, isRewritten }: Inventory,
): Promise<Purge> {
  const known = new Set((await listWithdrawals(db, ['held', 'kept'], list)).map(({ raw }) => raw));
  const receipts = (await findReceiptsFrom(db, list, prefix)).filter(({ raw }) => !known.has(raw));
  const missing = receipts.filter(({ origin }) => !origins.has(origin));
  const kept = receipts.length - missing.length;
  // A history that was edited by hand loses a few mails. One that loses most was damaged or replaced.
  const isDoubtful = missing.length > purges + kept;
  if (isDoubtful && kept === 0 && isRewritten)
    throw new Error(
      `expected ${prefix.replace(/,[^,]*$/, '')} to have the ${formatCount(receipts.length, 'mail')} that came from it, got a history with none of them. Nothing was changed; if it is still the same list, remove the follow and add it again`,
    );
  return { raws: missing.map(({ raw }) => raw), isDoubtful };
}
