// Works out all the events that the present shape of a series calls for, and logs those that are not logged yet.
// The order in which its mails arrived therefore cannot lose or repeat one.
import { group } from 'd3-array';
import type { Change } from '../../archive/settle/changes.ts';
import { insertMissingRows } from '../../store/chunks.ts';
import { findByMessageIds, loadRows } from '../../store/index/messages.ts';
import { filterComplete } from '../../store/index/series.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { idKindOf, isPull, seriesKeyOf } from '../model/ids.ts';
import { inProjects, type ProjectMail } from '../model/project-mail.ts';
import {
  insertPatchworkEvents,
  loadLoggedArrivals,
  loadNews,
  type NewPatchworkEvent,
} from '../store/events.ts';
import { loadIdsOf } from '../store/ids.ts';
import { commentEvents, discussedIdOf, loadComments } from './comments.ts';

type Test = (projectMail: ProjectMail) => boolean;

/** A pull request is a whole series of one patch. */
const PULL_CATEGORIES = ['series-created', 'patch-created', 'patch-completed', 'series-completed'] as const;

const keyOf = (messageId: string, list: string) => `${list} ${messageId}`;
const keyOfProjectMail = ({ row, list }: ProjectMail) => keyOf(row.message_id, list);
const positionOf = (row: MessageRow) => row.position ?? 1;
const isPatch = (row: MessageRow) => idKindOf(row) === 'patch';

const eventAbout = (
  category: NewPatchworkEvent['category'],
  { row, list }: ProjectMail,
): NewPatchworkEvent => ({
  category,
  list,
  message_id: row.message_id,
});

function amongKeys(rows: { message_id: string; list: string }[]): Test {
  const keys = new Set(rows.map(({ message_id, list }) => keyOf(message_id, list)));
  return (projectMail) => keys.has(keyOfProjectMail(projectMail));
}

const createdEvent = (projectMail: ProjectMail) =>
  eventAbout(isPatch(projectMail.row) ? 'patch-created' : 'cover-created', projectMail);

/** `all` is a series in order, and `onList` is the part of it that one list has. */
function seriesEvents(
  all: MessageRow[],
  [list, onList]: [string, ProjectMail[]],
  isComplete: boolean,
  { isNews, holdsId }: Record<'isNews' | 'holdsId', Test>,
): NewPatchworkEvent[] {
  const holder = all.map((row) => ({ row, list })).find(holdsId);
  if (!holder) return [];
  const patches = onList.filter(({ row }) => isPatch(row));
  const present = new Set(patches.map(({ row }) => positionOf(row)));
  let firstGap = 1;
  while (present.has(firstGap)) firstGap += 1;
  // A patch is completed once those before it are there. That is news if any of them is.
  const firstNews = patches.findIndex(isNews);
  const completed = patches.filter(
    ({ row }, at) => firstNews >= 0 && at >= firstNews && positionOf(row) < firstGap,
  );
  const hasAll = isComplete && all.every((row) => !isPatch(row) || present.has(positionOf(row)));
  return [
    ...(onList.every(isNews) ? [eventAbout('series-created', holder)] : []),
    ...onList.filter(isNews).map(createdEvent),
    ...completed.map((patch) => eventAbout('patch-completed', patch)),
    ...(hasAll && firstNews >= 0 ? [eventAbout('series-completed', holder)] : []),
  ];
}

/** A series' event may have been logged under another of its mails, before two parts of it were joined. */
async function loadLogged(db: Database, mails: MessageRow[]) {
  const seriesOf = new Map(mails.map((row) => [row.message_id, seriesKeyOf(row)]));
  const nameOf = ({ category, list, message_id }: NewPatchworkEvent) =>
    [category, list, category.startsWith('series-') ? seriesOf.get(message_id) : message_id].join(' ');
  const logged = await loadLoggedArrivals(db, seriesOf.keys());
  const names = new Set(logged.map(nameOf));
  return {
    hasEvent: (event: NewPatchworkEvent) => names.has(nameOf(event)),
    hasComment: amongKeys(
      logged.flatMap(({ comment, list }) => (comment ? { message_id: comment, list } : [])),
    ),
  };
}

/** Logs the events for copies that were received as news, and for series that were completed, with or without them. */
export async function logArrivals(
  db: Database,
  received: Change<'received'>[],
  completed: Change<'completed'>[],
): Promise<void> {
  if (received.length + completed.length === 0) return;
  const known = new Set(
    received.flatMap(({ former }) =>
      former && !former.row.is_ignored ? former.lists.map((list) => keyOf(former.row.message_id, list)) : [],
    ),
  );
  const messageIds = new Set(received.map(({ copy }) => copy.facts.messageId));
  const projectMails = await inProjects(db, await findByMessageIds(db, messageIds));
  const news = projectMails.filter((projectMail) => !known.has(keyOfProjectMail(projectMail)));
  await insertMissingRows(
    db,
    'patchwork_news',
    news.map(({ row: { message_id }, list }) => ({ message_id, list })),
  );

  const arrived = news.map(({ row }) => row);
  const series = new Set([
    ...arrived.flatMap((row) => row.series ?? []),
    ...completed.map((change) => change.series),
  ]);
  const members = (await loadRows(db, 'series', series)).sort(
    (a, b) => positionOf(a) - positionOf(b) || a.date - b.date || a.id - b.id,
  );
  const discussed = await loadRows(db, 'id', arrived.map(discussedIdOf));
  const mails = [...members, ...arrived.filter(isPull), ...discussed.filter(({ state }) => state !== null)];
  const comments = await loadComments(db, mails);

  const idsOf = (rows: MessageRow[]) => rows.map(({ message_id }) => message_id);
  const isNews = amongKeys(await loadNews(db, idsOf([...mails, ...comments])));
  const seriesIds = (await loadIdsOf(db, idsOf(members))).filter(
    (id) => id.kind === 'series' && id.is_current,
  );
  const holdsId = amongKeys(seriesIds.map(({ key, list }) => ({ message_id: key, list })));
  const complete = await filterComplete(db, series);
  const targets = await inProjects(db, mails);
  const membersOf = group(members, (row) => row.series);
  const listedOf = group(
    targets,
    ({ row }) => row.series,
    ({ list }) => list,
  );

  const events = [
    ...[...series]
      .sort((a, b) => a - b)
      .flatMap((id) =>
        [...(listedOf.get(id) ?? [])].flatMap((onList) =>
          seriesEvents(membersOf.get(id) ?? [], onList, complete.has(id), { isNews, holdsId }),
        ),
      ),
    ...news
      .filter(({ row }) => isPull(row))
      .flatMap((pull) => PULL_CATEGORIES.map((category) => eventAbout(category, pull))),
  ];
  const logged = await loadLogged(db, mails);
  const untold = (await inProjects(db, comments)).filter(
    (projectMail) => isNews(projectMail) && !logged.hasComment(projectMail),
  );
  await insertPatchworkEvents(db, [
    ...events.filter((event) => !logged.hasEvent(event)),
    ...(await commentEvents(db, targets, untold)),
  ]);
}
