import { group } from 'd3-array';
import { erasePatchworkEvents, passOnSeriesEvents } from '../store/events.ts';
import { hasAnyMailFrom, loadIdsOf, loadListings, retireId, updateId } from '../store/ids.ts';
import { eraseProjectFields } from '../store/project-fields.ts';
import type { Database, MessageRow } from '../../store/schema.ts';

/** A series keeps its id when the mail that holds it leaves. Call this before its thread is assembled again. */
export async function passOnSeries(db: Database, list: string | null, leaving: MessageRow[]): Promise<void> {
  const seriesOf = new Map(leaving.map(({ message_id, series }) => [message_id, series]));
  const members = await loadListings(
    db,
    'series',
    leaving.flatMap(({ series }) => series ?? []),
  );
  const staying = group(
    members.filter(({ message_id }) => !seriesOf.has(message_id)).sort((a, b) => a.id - b.id),
    (mail) => `${mail.series} ${mail.list}`,
  );
  for (const id of await loadIdsOf(db, seriesOf.keys())) {
    const heir = staying.get(`${seriesOf.get(id.key)} ${id.list}`)?.[0];
    if (id.kind !== 'series' || id.list !== (list ?? id.list) || !heir) continue;
    await updateId(db, id, { key: heir.message_id });
    await passOnSeriesEvents(db, id.key, id.list, heir.message_id);
  }
}

/** Erases a removed mail's name from its ids, which stay so that they are not given again. Call this once its row is gone. */
export async function forgetIds(db: Database, messageId: string, senders: string[]): Promise<void> {
  for (const id of await loadIdsOf(db, [messageId, ...senders])) {
    const isOfMail = id.key === messageId && id.list !== '';
    if (isOfMail || (id.kind === 'person' && !(await hasAnyMailFrom(db, id.key)))) await retireId(db, id);
  }
  await eraseProjectFields(db, messageId);
  await erasePatchworkEvents(db, messageId);
}
