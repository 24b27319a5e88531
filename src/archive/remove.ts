import { insertRows } from '../store/chunks.ts';
import type { Store } from '../store/dialect/dialect.ts';
import { eraseEvents, eraseRawMails, eraseTracking } from '../store/erase.ts';
import { loadEventsAbout } from '../store/events.ts';
import { listSetAside } from '../store/ledger.ts';
import { dropMessages, loadCopies, loadPosts } from '../store/messages.ts';
import type { Database, MessageRow } from '../store/schema.ts';
import { NotFound } from './errors.ts';
import type { Snapshot } from './events/announce.ts';
import { forgetPatches } from './landing/match-patches.ts';
import { findMessage, readRaw } from './read-mail.ts';
import { reassemble } from './reassemble.ts';
import { tombstoneOf, tombstoneOfBytes } from './tombstones.ts';

function addTombstone(db: Database, sha256: string): Promise<void> {
  return insertRows(db, 'tombstones', [{ sha256, created: Date.now() }]);
}

/** Those about the mail, and those that repeat a review that it gave. */
async function findEventsOf(db: Database, row: MessageRow): Promise<number[]> {
  const thread = await loadPosts(db, 'thread', [row.thread]);
  const series = await loadPosts(db, 'series', new Set(thread.flatMap((each) => each.row.series ?? [])));
  const events = await loadEventsAbout(
    db,
    new Set([...thread, ...series].map((each) => each.row.message_id)),
    0,
  );
  const isOwn = ({ message_id, json }: (typeof events)[number]) =>
    message_id === row.message_id || (JSON.parse(json) as Snapshot).review?.source === row.message_id;
  return events.filter(isOwn).map(({ id }) => id);
}

async function removeMessage(db: Database, store: Store, messageId: string): Promise<number> {
  const row = await findMessage(db, messageId);
  await eraseEvents(db, await findEventsOf(db, row));
  await eraseTracking(db, row.message_id);
  const copies = (await loadCopies(db, [row.id])).map(({ raw }) => raw);
  await eraseRawMails(db, copies);
  await dropMessages(db, store, [row.id]);
  await reassemble(db, [], [row]);
  await forgetPatches(db, store, [row.id]);
  await addTombstone(db, tombstoneOf(row.message_id));
  return copies.length;
}

async function removeSetAside(db: Database, id: number): Promise<void> {
  if ((await listSetAside(db, 1, [id])).length === 0)
    throw new NotFound(`no mail with the number ${id} is set aside; "patchtrail status" shows them`);
  await addTombstone(db, tombstoneOfBytes(await readRaw(db, id)));
  await eraseRawMails(db, [id]);
}

/** Erases all of these mails or, if one is unknown, none. Returns how many stored copies that was. */
export function removeMail(store: Store, messageIds: string[], setAside: number[] = []): Promise<number> {
  return store.write(async (db) => {
    let copies = 0;
    for (const messageId of new Set(messageIds)) copies += await removeMessage(db, store, messageId);
    for (const id of new Set(setAside)) await removeSetAside(db, id);
    return copies + new Set(setAside).size;
  });
}
