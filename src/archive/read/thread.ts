import { buildThreads, readingOrder } from '../../assemble/threads.ts';
import { loadPosts } from '../../store/index/messages.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { summarise, type Summary } from './records.ts';

export interface ThreadEntry {
  id: number;
  summary: Summary & { parent: string | null; depth: number };
}

/** A mail's thread in reading order. */
export async function readThread(db: Database, row: MessageRow): Promise<ThreadEntry[]> {
  const stored = await loadPosts(db, 'thread', [row.thread]);
  const summaries = new Map((await summarise(db, stored)).map((summary) => [summary.messageId, summary]));
  return readingOrder(buildThreads(stored.map(({ post }) => post))).flatMap(({ post, parent, depth }) => {
    const summary = summaries.get(post.messageId);
    return summary
      ? { id: post.id, summary: { ...summary, parent: parent?.post.messageId ?? null, depth } }
      : [];
  });
}
