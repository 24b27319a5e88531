import { UNTHREADED_WINDOW_MS } from '../../assemble/group-series.ts';
import { senderOf, type MailFacts } from '../../assemble/mail-facts.ts';
import { group } from 'd3-array';
import { findByMessageIds, loadMails, type IndexedMail } from '../../store/index/messages.ts';
import {
  findThreadsAwaiting,
  findThreadsInTimeSpans,
  type SeriesTimeSpan,
} from '../../store/index/related-threads.ts';
import type { Database, MessageRow } from '../../store/schema.ts';

/** The spans of time in which other parts of these mails' series could have been sent. */
function timeSpansOf(mails: MailFacts[]): SeriesTimeSpan[] {
  const spans = mails.flatMap((mail) => {
    const { date, seriesPart } = mail;
    if (!seriesPart?.total || date === null) return [];
    return {
      sender: senderOf(mail),
      total: seriesPart.total,
      from: date - UNTHREADED_WINDOW_MS,
      to: date + UNTHREADED_WINDOW_MS,
    };
  });
  const merged: SeriesTimeSpan[] = [];
  for (const ofSender of group(spans, ({ sender, total }) => `${total} ${sender}`).values()) {
    let open: SeriesTimeSpan | undefined;
    for (const span of ofSender.sort((a, b) => a.from - b.from)) {
      if (open && span.from <= open.to) open.to = span.to;
      else merged.push((open = span));
    }
  }
  return merged;
}

/**
 * Loads the mails whose thread or series can change when mails are added or removed. These are their
 * threads and, repeatedly, the threads of series that the same senders posted at about the same time.
 */
export async function loadAffectedMails(
  db: Database,
  arrived: MailFacts[],
  removed: MessageRow[],
): Promise<IndexedMail[]> {
  const mentioned = new Set(arrived.flatMap(({ messageId, references }) => [messageId, ...references]));
  const remainingMembers = await loadMails(
    db,
    'series',
    removed.flatMap(({ series }) => series ?? []),
  );
  let threads = [
    ...[
      ...removed,
      ...remainingMembers.map(({ row }) => row),
      ...(await findByMessageIds(db, mentioned)),
    ].map(({ thread }) => thread),
    ...(await findThreadsAwaiting(db, mentioned)),
    ...(await findThreadsInTimeSpans(db, timeSpansOf(arrived))),
  ];
  const loadedThreads = new Set<number>();
  const affected: IndexedMail[][] = [];
  while (threads.length > 0) {
    const unseen = threads.filter((thread) => !loadedThreads.has(thread) && loadedThreads.add(thread));
    const loaded = await loadMails(db, 'thread', unseen);
    affected.push(loaded);
    threads = await findThreadsInTimeSpans(db, timeSpansOf(loaded.map(({ facts }) => facts)));
  }
  return affected.flat();
}
