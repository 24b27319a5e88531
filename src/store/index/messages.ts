import type { ExtractedFacts, MailFacts } from '../../assemble/mail-facts.ts';
import { inChunks, insertRows } from '../chunks.ts';
import { deleteWithOwned } from '../delete.ts';
import type { FullText } from '../dialect/dialect.ts';
import { precompiledBy, precompiledIn } from '../precompiled.ts';
import type { Database, MessageRow, Schema } from '../schema.ts';

export interface IndexedMail {
  row: MessageRow;
  facts: MailFacts;
}

/** The JSON in the `facts` table omits the Message-ID, which the row has. */
export function toFactsJson(facts: ExtractedFacts): string {
  return JSON.stringify(Object.assign({}, facts, { messageId: undefined }));
}

export function parseFacts(
  json: string,
  { id, message_id }: Pick<MessageRow, 'id' | 'message_id'>,
): MailFacts {
  return Object.assign(JSON.parse(json) as ExtractedFacts, { id, messageId: message_id });
}

const selectMails = precompiledBy((db, column: 'id' | 'thread' | 'series', chunk: number[]) =>
  db
    .selectFrom('messages')
    .innerJoin('facts', 'facts.id', 'messages.id')
    .selectAll('messages')
    .select('json')
    .where(`messages.${column}`, 'in', chunk)
    // Several versions of a patch share a position, and must not be listed in the order of their arrival.
    .$if(column === 'series', (query) => query.orderBy('date').orderBy('message_id')),
);

/** Loads the rows and facts of the mails with these ids, or in these threads or series. */
export async function loadMails(
  db: Database,
  column: 'id' | 'thread' | 'series',
  values: Iterable<number>,
): Promise<IndexedMail[]> {
  const rows = await selectMails(db, column, values);
  return rows.map(({ json, ...row }) => ({ row, facts: parseFacts(json, row) }));
}

const selectFacts = precompiledIn((db, chunk: number[]) =>
  db
    .selectFrom('messages')
    .innerJoin('facts', 'facts.id', 'messages.id')
    .select(['messages.id', 'message_id', 'json'])
    .where('messages.id', 'in', chunk),
);

export async function loadFacts(db: Database, ids: Iterable<number>): Promise<Map<number, MailFacts>> {
  const rows = await selectFacts(db, ids);
  return new Map(rows.map((row) => [row.id, parseFacts(row.json, row)]));
}

export const findByMessageIds = precompiledIn((db, messageIds: string[]) =>
  db.selectFrom('messages').selectAll().where('message_id', 'in', messageIds),
);

const selectRows = precompiledBy((db, column: 'id' | 'series' | 'thread', chunk: number[]) =>
  db.selectFrom('messages').selectAll().where(column, 'in', chunk),
);

/** Loads the rows of the mails with these ids, or in these series. */
export function loadRows(
  db: Database,
  column: 'id' | 'series' | 'thread',
  values: Iterable<number>,
): Promise<MessageRow[]> {
  return selectRows(db, column, new Set(values));
}

const selectMessageIds = precompiledIn((db, chunk: number[]) =>
  db.selectFrom('messages').select(['id', 'message_id']).where('id', 'in', chunk),
);

export async function loadMessageIds(db: Database, ids: Iterable<number>): Promise<Map<number, string>> {
  const rows = await selectMessageIds(db, new Set(ids));
  return new Map(rows.map(({ id, message_id }) => [id, message_id]));
}

export async function updateMessage(db: Database, id: number, change: Partial<MessageRow>): Promise<void> {
  await db.updateTable('messages').set(change).where('id', '=', id).execute();
}

/** Deletes all that was derived from single mails. Their threads must then be assembled again. */
export async function dropMessages(db: Database, fullText: FullText, ids: number[]): Promise<void> {
  await deleteWithOwned(db, 'mail', ids);
  await fullText.remove(db, ids);
}

/** Makes the copies of one mail belong to another, when a different copy becomes the one shown. */
export async function moveCopies(db: Database, from: number, to: number): Promise<void> {
  await db.updateTable('copies').set({ message: to }).where('message', '=', from).execute();
}

/** Links copies to the mail that is shown for them, and puts that mail on all the lists that they reached. */
export async function saveCopies(db: Database, copies: Schema['copies'][]): Promise<void> {
  await inChunks(copies, (chunk) =>
    db.deleteFrom('copies').where(
      'raw',
      'in',
      chunk.map(({ raw }) => raw),
    ),
  );
  await insertRows(db, 'copies', copies);
  await inChunks(new Set(copies.map(({ message }) => message)), (chunk) =>
    db
      .insertInto('message_lists')
      .columns(['message', 'list'])
      .expression(
        db
          .selectFrom('copies')
          .innerJoin('receipts', 'receipts.raw', 'copies.raw')
          .select(['message', 'list'])
          .where('message', 'in', chunk),
      )
      .onConflict((conflict) => conflict.doNothing()),
  );
}

export function loadCopies(db: Database, ids: number[]) {
  return inChunks(ids, (chunk) =>
    db.selectFrom('copies').selectAll().where('message', 'in', chunk).orderBy('raw'),
  );
}

/** Loads the lists that these mails are on. */
export function loadLists(db: Database, ids: number[]) {
  return inChunks(ids, (chunk) =>
    db.selectFrom('message_lists').selectAll().where('message', 'in', chunk).orderBy('list'),
  );
}
