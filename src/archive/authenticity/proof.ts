import { loadDueVerifications, loadVerifications } from '../../store/authenticity/verifications.ts';
import type { Database, MessageRow } from '../../store/schema.ts';

/**
 * Whether a mail is enough to act on. Being verified is not: its domain must also have signed which mail it answers.
 * It is `waiting` while DNS is asked, and `replayed` if the same signed text came before under another Message-ID.
 */
export async function readProof(
  db: Database,
  { id }: MessageRow,
): Promise<'proven' | 'waiting' | 'unproven' | 'replayed'> {
  const rows = await loadVerifications(db, [id]);
  if (rows.some(({ result }) => result === 'replay')) return 'replayed';
  if (rows.some(({ result, covers_parent }) => result === 'pass' && covers_parent)) return 'proven';
  return (await loadDueVerifications(db, [id])).length > 0 ? 'waiting' : 'unproven';
}
