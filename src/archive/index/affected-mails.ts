import { UNTHREADED_WINDOW_MS } from '../../assemble/group-series.ts';
import { senderOf, type MailFacts } from '../../assemble/mail-facts.ts';
import { FOLLOW_UP_WINDOW_MS } from '../../assemble/review-reach.ts';
import { missingAncestors } from '../../assemble/threads.ts';
import { group } from 'd3-array';
import { findByMessageIds, loadMails, loadRows, type IndexedMail } from '../../store/index/messages.ts';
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
    const mayBeFollowed = seriesPart.total > 1 && (seriesPart.version ?? 1) > 1;
    const window = mayBeFollowed ? FOLLOW_UP_WINDOW_MS : UNTHREADED_WINDOW_MS;
    return {
      sender: senderOf(mail),
      total: seriesPart.total,
      from: date - window,
      to: date + window,
    };
  });
  const merged: SeriesTimeSpan[] = [];
  for (const ofSender of group(spans, ({ sender, total }) => `${total} ${sender}`).values()) {
    let open: SeriesTimeSpan | undefined;
    for (const span of ofSender.sort((a, b) => a.from - b.from)) {
      if (open && span.from <= open.to) open.to = Math.max(open.to, span.to);
      else merged.push((open = span));
    }
  }
  return merged;
}

/**
 * Loads the mails whose thread or series can change when mails are added, removed or changed. These are their
 * threads and, repeatedly, the threads that lack the same ancestors, and those of series that the same senders
 * posted at about the same time.
 */
export async function loadAffectedMails(
  db: Database,
  arrived: MailFacts[],
  changed: MessageRow[],
): Promise<IndexedMail[]> {
  const members = await loadRows(
    db,
    'series',
    changed.flatMap(({ series }) => series ?? []),
  );
  const arrivedIds = arrived.map(({ messageId }) => messageId);
  const [present, asked, loadedThreads] = [new Set(arrivedIds), new Set<string>(), new Set<number>()];
  async function threadsRelatedTo(mails: MailFacts[]): Promise<number[]> {
    const wanted = mails
      .flatMap((mail) => missingAncestors(mail, (id) => present.has(id)))
      .filter((id) => !asked.has(id) && asked.add(id));
    return [
      ...(await findByMessageIds(db, wanted)).map(({ thread }) => thread),
      ...(await findThreadsAwaiting(db, wanted)),
      ...(await findThreadsInTimeSpans(db, timeSpansOf(mails))),
    ];
  }

  let threads = [
    ...[...changed, ...members].map(({ thread }) => thread),
    ...(await findThreadsAwaiting(db, [...arrivedIds, ...changed.map(({ message_id }) => message_id)])),
    ...(await threadsRelatedTo(arrived)),
  ];
  const affected: IndexedMail[][] = [];
  while (threads.length > 0) {
    const unseen = threads.filter((thread) => !loadedThreads.has(thread) && loadedThreads.add(thread));
    const loaded = await loadMails(db, 'thread', unseen);
    affected.push(loaded);
    for (const { facts } of loaded) present.add(facts.messageId);
    threads = await threadsRelatedTo(loaded.map(({ facts }) => facts));
  }
  return affected.flat();
}
