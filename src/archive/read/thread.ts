import { buildThreads, readingOrder } from '../../assemble/threads.ts';
import { loadMails } from '../../store/index/messages.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { loadThreadIds } from '../../store/search/matching.ts';
import { summarise, type Summary } from './records.ts';

export interface ThreadEntry {
  id: number;
  summary: Summary & { parent: string | null; depth: number };
}

/** A mail's thread in reading order. */
export async function readThread(db: Database, row: MessageRow): Promise<ThreadEntry[]> {
  const stored = await loadMails(db, 'thread', [row.thread]);
  const summaries = new Map((await summarise(db, stored)).map((summary) => [summary.messageId, summary]));
  return readingOrder(buildThreads(stored.map(({ facts }) => facts))).flatMap(({ mail, parent, depth }) => {
    const summary = summaries.get(mail.messageId);
    return summary
      ? { id: mail.id, summary: { ...summary, parent: parent?.mail.messageId ?? null, depth } }
      : [];
  });
}

/** The ids of the mails in a mail's thread, oldest first. */
export function readThreadIds(db: Database, row: MessageRow): Promise<number[]> {
  return loadThreadIds(db, row.thread);
}
