import { keysNamedBy } from '../../assemble/report-keys.ts';
import { insertRows } from '../../store/chunks.ts';
import type { ExtractedMail } from '../parse/extract.ts';
import { markNamed } from '../settle/report-marks.ts';
import type { Transaction } from '../transaction.ts';

/** Indexes what reports and shortlogs name, and marks it. Other mail costs no statement. */
export async function saveReports(tx: Transaction, mails: ExtractedMail[]): Promise<void> {
  const rows = mails.flatMap(({ id, facts }) => keysNamedBy(facts).map((key) => ({ key, message: id })));
  await insertRows(tx.db, 'report_keys', rows);
  await markNamed(
    tx.db,
    tx.marks(),
    rows.map(({ key }) => key),
  );
}
