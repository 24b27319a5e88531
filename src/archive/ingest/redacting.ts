import { redactMail } from '../../mail/redact.ts';
import { Redactor } from '../../mail/redact-text.ts';
import { loadWithdrawals } from '../../store/ingest/withdrawals.ts';
import { loadWithheld } from '../../store/moderation/withheld.ts';
import type { Database } from '../../store/schema.ts';
import { findKnownIds } from '../read/mail.ts';

export { redactMail, Redactor };

/** A Message-ID can hold an address. It stays where the archive has its mail, and `work` then runs again. */
export async function keepingIds<Result>(
  db: Database,
  redactor: Redactor,
  work: () => Promise<Result> | Result,
): Promise<Result> {
  redactor.possibleIds.clear();
  const result = await work();
  const ids = [...redactor.possibleIds].filter((id) => !id.includes('\0'));
  if (ids.length === 0) return result;
  const dormant = [
    ...(await loadWithheld(db, 'message_id', ids)),
    ...(await loadWithdrawals(db, 'message_id', ids)),
  ];
  const known = [...(await findKnownIds(db, ids)), ...dormant.flatMap(({ message_id }) => message_id ?? [])];
  for (const id of known) redactor.kept.add(id);
  return known.length > 0 ? work() : result;
}
