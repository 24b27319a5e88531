import { diffBytes } from '../../patch/section.ts';
import type { IndexedMail } from '../../store/index/messages.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { NotFound } from '../errors.ts';
import { readAnalysis } from './mail.ts';
import { isCurrentPatch, loadSeriesMails } from './series-mbox.ts';

/** The bytes of a mail's diff, as they were sent. */
export async function readDiff(db: Database, row: MessageRow): Promise<Buffer> {
  if (!row.has_diff) throw new NotFound(`<${row.message_id}> has no diff`);
  const { sections } = await readAnalysis(db, row.id);
  return Buffer.concat(sections.map(diffBytes));
}

/** The mails of a series for `git am`. A cover letter alone is refused, since its mbox would be empty. */
export async function loadSeriesToApply(db: Database, row: MessageRow): Promise<IndexedMail[]> {
  const members = await loadSeriesMails(db, row);
  if (!members.some(isCurrentPatch))
    throw new NotFound(`the archive has no patch of the series <${row.message_id}>`);
  return members;
}
