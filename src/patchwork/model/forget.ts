import type { Change } from '../../archive/settle/changes.ts';
import { findByMessageIds } from '../../store/index/messages.ts';
import type { Database } from '../../store/schema.ts';
import { passOnSeriesEvents } from '../store/events.ts';
import { hasAnyMailFrom, loadIdsOf, loadListings, retireId, updateId } from '../store/ids.ts';

/** A series keeps its id when the mail that holds it leaves the list. */
export async function passOnSeries(db: Database, left: Change<'left'>[]): Promise<void> {
  const fellowsOf = new Map(left.map(({ messageId, fellows }) => [messageId, fellows]));
  const held = (await loadIdsOf(db, fellowsOf.keys())).filter(({ kind }) => kind === 'series');
  const rows = await findByMessageIds(
    db,
    new Set(held.flatMap(({ key }) => [key, ...(fellowsOf.get(key) ?? [])])),
  );
  const listings = await loadListings(
    db,
    'id',
    rows.map(({ id }) => id),
  );
  const listed = new Set(listings.map(({ message_id, list }) => `${list} ${message_id}`));
  for (const id of held) {
    const heir = [id.key, ...(fellowsOf.get(id.key) ?? [])].find((each) => listed.has(`${id.list} ${each}`));
    if (heir === undefined || heir === id.key) continue;
    await updateId(db, id, { key: heir });
    await passOnSeriesEvents(db, id.key, id.list, heir);
  }
}

/** Erases a removed mail, and senders who have none left, from their ids. These stay, so that they are not given again. */
export async function forgetIds(db: Database, senders: string[], messageId?: string): Promise<void> {
  for (const id of await loadIdsOf(db, senders.concat(messageId ?? []))) {
    const isOfMail = id.key === messageId && id.list !== '';
    if (isOfMail || (id.kind === 'person' && !(await hasAnyMailFrom(db, id.key)))) await retireId(db, id);
  }
}
