import { findByMessageIds } from '../../store/index/messages.ts';
import type { Database } from '../../store/schema.ts';
import { loadMailsInOrder, summarise } from './records.ts';

/** Titles by Message-ID. */
export type Titles = Map<string, string | null>;

/** Reads the title of the first mail of each entry of a history. */
export async function readTitles(db: Database, entries: { messageIds: string[] }[]): Promise<Titles> {
  const rows = await findByMessageIds(db, [
    ...new Set(entries.flatMap(({ messageIds }) => messageIds[0] ?? [])),
  ]);
  const mails = await loadMailsInOrder(
    db,
    rows.map(({ id }) => id),
  );
  return new Map((await summarise(db, mails)).map(({ messageId, title }) => [messageId, title]));
}
