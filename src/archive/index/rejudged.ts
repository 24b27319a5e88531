// A mail that is in the archive can turn out to be suspect, or cease to be. Unlike other rereading, that is news.
import { index } from 'd3-array';
import { findByMessageIds, loadCopies, loadRows } from '../../store/index/messages.ts';
import { loadSeries } from '../../store/index/series.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import type { ExtractedMail } from '../parse/extract.ts';
import { ofType, type Change } from '../settle/changes.ts';
import type { Transaction } from '../transaction.ts';
import type { SavedExtracts } from './save-extracts.ts';
import { outranks } from './shown-copies.ts';

const isSuspect = ({ authenticity }: Pick<MessageRow, 'authenticity'>) => authenticity === 'suspect';

/** Finds the copies whose standing has changed, and the verified ones that take the place of a forgery. */
export async function findRejudged<Mail extends ExtractedMail>(
  db: Database,
  extracts: Mail[],
): Promise<Set<Mail>> {
  const judged = extracts.filter(({ columns }) => columns.authenticity !== null);
  const rows = await findByMessageIds(db, new Set(judged.map(({ facts }) => facts.messageId)));
  const shown = index(rows, ({ message_id }) => message_id);
  const copies = await loadCopies(
    db,
    rows.map(({ id }) => id),
  );
  const contentOf = new Map(copies.map(({ raw, content_hash }) => [raw, content_hash]));
  return new Set(
    judged.filter(({ id, columns, contentHash }) => {
      const row = shown.get(columns.message_id);
      if (!row || row.id === id) return row && isSuspect(row) !== isSuspect(columns);
      return outranks(columns, row) && (isSuspect(row) || contentOf.get(row.id) !== contentHash);
    }),
  );
}

/** Tells of what these mails now do to others, and of their series, which CI may have passed over. */
export async function reportRejudged(tx: Transaction, { mails, changes }: SavedExtracts): Promise<void> {
  const own = new Set(mails);
  const cleared = (await loadRows(tx.db, 'id', mails)).filter(
    (row) => row.kind === 'patch' && !isSuspect(row),
  );
  const series = await loadSeries(tx.db, new Set(cleared.flatMap((row) => row.series ?? [])));
  const updated = series.flatMap(({ id, complete }): Change[] => {
    const patch = cleared.find((row) => row.series === id);
    return complete && patch ? [{ type: 'updated', series: id, patch: patch.message_id }] : [];
  });
  tx.report([...ofType(changes, 'reviewed').filter(({ review }) => own.has(review.source)), ...updated]);
  // Their own rows were written anew, which only looks like a change of state.
  await tx.settle((change) => !('row' in change && own.has(change.row.id)));
}
