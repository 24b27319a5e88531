import { group, min } from 'd3-array';
import { isSameWork, outlineDiscussion } from '../../assemble/discussions.ts';
import { UnionFind } from '../../assemble/union-find.ts';
import { parseSubject } from '../../patch/subject.ts';
import {
  dropDiscussions,
  loadDiscussedMails,
  loadThreadsOfSeries,
  saveDiscussions,
  type DiscussionSummary,
} from '../../store/index/discussions.ts';
import { loadFacts } from '../../store/index/messages.ts';
import { loadRevisionsAround } from '../../store/index/series.ts';
import type { Database } from '../../store/schema.ts';
import type { Marks } from './marks.ts';

const PEOPLE_NAMED = 3;
const SENDERS_COMPARED = 20;

type Mails = Awaited<ReturnType<typeof loadDiscussedMails>>;

/** Sums up discussions, each given by its mails. */
export async function summariseDiscussions(db: Database, discussions: Mails[]) {
  const outlines = discussions.map((mails) => Object.assign(outlineDiscussion(mails), { mails }));
  const facts = await loadFacts(
    db,
    new Set(
      outlines.flatMap(({ head, senders }) =>
        [head ?? [], senders.slice(0, SENDERS_COMPARED)].flat().map(({ id }) => id),
      ),
    ),
  );
  return outlines.map(({ mails, head, work, senders, series, started, lastActivity }) => {
    const { seriesPart, subject } = facts.get(head?.id ?? 0) ?? {};
    const threads = [...new Set(mails.map(({ thread }) => thread))];
    // Many people write from two addresses.
    const known = senders.slice(0, SENDERS_COMPARED).flatMap(({ id }) => facts.get(id)?.from ?? []);
    const people = [...group(known, ({ name, email }) => name ?? email).values()].flatMap(
      ([first]) => first ?? [],
    );
    const summary: DiscussionSummary = {
      title: (seriesPart?.title ?? parseSubject(subject ?? '').title) || (subject ?? null),
      head: head?.message_id ?? '',
      mails: mails.length,
      series,
      people: people.length + senders.length - known.length,
      started,
      lastActivity,
      named: people.slice(0, PEOPLE_NAMED),
      outcome: work?.outcome
        ? { messageId: work.message_id, version: work.version, state: work.outcome, commit: work.commit }
        : null,
    };
    return { id: min(threads) ?? 0, threads, summary };
  });
}

/** Takes apart the discussions of the marked threads and series, follows their revisions, and stores them anew. */
export async function settleDiscussions(db: Database, marks: Marks): Promise<void> {
  const joined = new UnionFind();
  const [seenThreads, seenSeries] = [new Set<number>(), new Set<number>()];
  const unseen = (ids: number[], seen: Set<number>) => ids.filter((id) => !seen.has(id) && seen.add(id));
  let mails: Mails = [];
  for (let [threads, series] = [[...marks.threads], [...marks.series]]; threads.length + series.length > 0;) {
    const newSeries = unseen(series, seenSeries);
    const links = (await loadRevisionsAround(db, newSeries)).filter(isSameWork);
    for (const { earlier, later } of links) joined.join(`series ${earlier}`, `series ${later}`);
    const places = await loadThreadsOfSeries(db, newSeries);
    for (const place of places) joined.join(`series ${place.series}`, `${place.thread}`);
    const newThreads = unseen([...threads, ...places.map(({ thread }) => thread)], seenThreads);
    const found = await loadDiscussedMails(db, newThreads);
    mails = mails.concat(found);
    threads = await dropDiscussions(db, newThreads);
    series = [
      ...found.flatMap((mail) => mail.series ?? []),
      ...links.flatMap(({ earlier, later }) => [earlier, later]),
    ];
  }
  const discussions = group(mails, ({ thread }) => joined.leaderOf(`${thread}`));
  await saveDiscussions(db, await summariseDiscussions(db, [...discussions.values()]));
}
