import { insertRows } from '../../store/chunks.ts';
import { dropMessages, loadRows, moveCopies, saveCopies, toFactsJson } from '../../store/index/messages.ts';
import { addPending } from '../../store/ingest/pending.ts';
import type { MessageRow } from '../../store/schema.ts';
import { forgetPatches } from '../landing/match-patches.ts';
import { EXTRACTOR_VERSION, type ExtractedMail } from '../parse/extract.ts';
import { savePrerequisites } from '../references/save.ts';
import type { Change } from '../settle/changes.ts';
import { markDependents } from '../settle/report-marks.ts';
import type { Transaction } from '../transaction.ts';
import { reassemble } from './reassemble.ts';
import { saveReports } from './save-reports.ts';
import { chooseShownCopies } from './shown-copies.ts';

export interface SavedExtracts {
  /** The id of the mail of each copy. */
  mails: number[];
  /** The mails that only got a further copy, which the caller must mark. */
  copied: MessageRow[];
  /** Whether it only added mail, and took no row out to write it again. */
  isAddition: boolean;
  /** What would be news of new mail. */
  changes: Change[];
}

/** Writes the rows and the search text of parsed copies, and places their mails in threads and series. */
export async function saveExtracts(tx: Transaction, extracts: ExtractedMail[]): Promise<SavedExtracts> {
  const { db, fullText } = tx;
  const { shownIds, shown, copies, unpaired, displaced } = await chooseShownCopies(db, extracts);
  await markDependents(db, tx.marks(), displaced);
  await dropMessages(
    db,
    fullText,
    displaced.map(({ id }) => id),
  );
  for (const { id, message_id } of displaced) {
    const successor = shownIds.get(message_id) ?? id;
    if (successor !== id) await moveCopies(db, id, successor);
  }
  await saveCopies(db, copies);
  await addPending(
    db,
    unpaired.map((raw) => ({ raw, isNews: false })),
  );
  await insertRows(
    db,
    'facts',
    shown.map(({ id, facts, excerpt }) => ({
      id,
      extractor: EXTRACTOR_VERSION,
      json: toFactsJson(facts),
      excerpt,
    })),
  );
  await insertRows(
    db,
    'credits',
    shown.flatMap(({ credits }) => credits),
  );
  await savePrerequisites(db, shown);
  await fullText.add(db, shown);
  tx.report([{ type: 'indexed', copies: shown }]);
  const changes = await reassemble(tx, shown, displaced);
  await saveReports(tx, shown);

  // A further copy can bring its mail to another list, and so under other rules.
  const isShown = new Set(shown.map(({ id }) => id));
  const copied = [...shownIds.values()].filter((id) => !isShown.has(id));
  if (copied.length > 0) tx.report([{ type: 'placed', mails: copied, series: [] }]);
  const patches = new Set(shown.flatMap(({ id, columns }) => (columns.kind === 'patch' ? id : [])));
  await forgetPatches(
    tx,
    displaced.flatMap(({ id }) => (patches.has(id) ? [] : id)),
  );
  return {
    mails: [...shownIds.values()],
    copied: await loadRows(db, 'id', copied),
    isAddition: displaced.length === 0,
    changes,
  };
}
