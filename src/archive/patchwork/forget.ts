import { loadRows } from '../../store/index/messages.ts';
import { erasePatchworkEvents } from '../../store/patchwork/events.ts';
import { hasMailFrom, loadIdsOf, retireId, updateId } from '../../store/patchwork/ids.ts';
import { eraseMarks } from '../../store/patchwork/marks.ts';
import type { Database, MessageRow } from '../../store/schema.ts';

/**
 * Erases a removed mail's name from its ids, which stay so that they are not given again. Its series keeps its id.
 * Call this once the mail's row is gone, and before its thread is assembled again.
 */
export async function forgetIds(db: Database, { message_id, sender, series }: MessageRow): Promise<void> {
  const [heir] = await loadRows(db, 'series', series === null ? [] : [series]);
  const hasOtherMail = await hasMailFrom(db, sender);
  for (const id of await loadIdsOf(db, [message_id, sender])) {
    const isOfMail = id.key === message_id && id.list !== '';
    const isOfSender = id.key === sender && id.kind === 'person' && !hasOtherMail;
    if (isOfMail && id.kind === 'series' && heir) await updateId(db, id, { key: heir.message_id });
    else if (isOfMail || isOfSender) await retireId(db, id);
  }
  await eraseMarks(db, message_id);
  await erasePatchworkEvents(db, message_id, heir?.message_id);
}
