import { UNTHREADED_WINDOW_MS } from '../../assemble/group-series.ts';
import { senderOf, type Post } from '../../assemble/mail-facts.ts';
import { groupBy } from '../../common/group-by.ts';
import { findMessages, loadPosts, type StoredPost } from '../../store/index/messages.ts';
import { threadsAwaiting, threadsOfSendings, type Sending } from '../../store/index/related-threads.ts';
import type { Database, MessageRow } from '../../store/schema.ts';

/** The spans of time in which other parts of these mails' series could have been sent. */
function sendingsOf(posts: Post[]): Sending[] {
  const spans = posts.flatMap((post) => {
    const { date, proposal } = post;
    if (!proposal?.total || date === null) return [];
    return {
      sender: senderOf(post),
      total: proposal.total,
      from: date - UNTHREADED_WINDOW_MS,
      to: date + UNTHREADED_WINDOW_MS,
    };
  });
  const merged: Sending[] = [];
  for (const group of groupBy(spans, ({ sender, total }) => `${total} ${sender}`).values()) {
    let open: Sending | undefined;
    for (const span of group.sort((a, b) => a.from - b.from)) {
      if (open && span.from <= open.to) open.to = span.to;
      else merged.push((open = span));
    }
  }
  return merged;
}

/**
 * The stored mails whose thread or series can change when some mails come and others go: their
 * threads, and the threads of the same senders' series nearby in time, until no more are found.
 */
export async function loadAffected(db: Database, arrived: Post[], gone: MessageRow[]): Promise<StoredPost[]> {
  const mentioned = new Set(arrived.flatMap(({ messageId, references }) => [messageId, ...references]));
  const seriesLeft = await loadPosts(
    db,
    'series',
    gone.flatMap(({ series }) => series ?? []),
  );
  let threads = [
    ...[...gone, ...seriesLeft.map(({ row }) => row), ...(await findMessages(db, mentioned))].map(
      ({ thread }) => thread,
    ),
    ...(await threadsAwaiting(db, mentioned)),
    ...(await threadsOfSendings(db, sendingsOf(arrived))),
  ];
  const loadedThreads = new Set<number>();
  const affected: StoredPost[][] = [];
  while (threads.length > 0) {
    const unseen = threads.filter((thread) => !loadedThreads.has(thread) && loadedThreads.add(thread));
    const loaded = await loadPosts(db, 'thread', unseen);
    affected.push(loaded);
    threads = await threadsOfSendings(db, sendingsOf(loaded.map(({ post }) => post)));
  }
  return affected.flat();
}
