import { findByMessageIds, loadMails } from '../../store/index/messages.ts';
import { filterComplete } from '../../store/index/series.ts';
import { loadReplies, type NewPatchworkEvent } from '../store/events.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import type { ProjectMail } from '../model/project-mail.ts';
import { isPull } from '../model/ids.ts';

/** No mail is `about` a pull request. The rest of its thread are its comments. */
export const discussedIdOf = (row: MessageRow) => row.about ?? row.thread;

const idsOf = (rows: MessageRow[]) => rows.map(({ id }) => id);

export async function loadComments(db: Database, mails: MessageRow[]): Promise<MessageRow[]> {
  const onPulls = await loadReplies(db, 'thread', idsOf(mails.filter(isPull)));
  return [...(await loadReplies(db, 'about', idsOf(mails))), ...onPulls];
}

/**
 * A reply that outruns its patch is shown under another mail of the series until the patch comes. This finds such
 * replies, and the replies to them, so that their events can wait.
 */
async function findUnsettled(db: Database, comments: MessageRow[], discussed: Map<number, MessageRow>) {
  const mails = await loadMails(db, 'id', new Set(idsOf(comments)));
  const known = await findByMessageIds(db, new Set(mails.flatMap(({ facts }) => facts.references)));
  const present = new Set(known.map(({ message_id }) => message_id));
  const complete = await filterComplete(
    db,
    new Set([...discussed.values()].flatMap(({ series }) => series ?? [])),
  );
  const unsettled = new Set<string>();
  for (const { row, facts } of mails.sort(
    (a, b) => a.facts.references.length - b.facts.references.length || a.row.date - b.row.date,
  )) {
    const target = discussed.get(discussedIdOf(row));
    if (!target || target.series === null) continue;
    const at = facts.references.indexOf(target.message_id);
    const hasGap = facts.references.slice(at + 1).some((id) => !present.has(id) || unsettled.has(id));
    // Below a complete series, the missing mail is no patch of it, and may never come.
    if (hasGap && (at < 0 || !complete.has(target.series))) unsettled.add(row.message_id);
  }
  return unsettled;
}

export async function commentEvents(
  db: Database,
  targets: ProjectMail[],
  comments: ProjectMail[],
): Promise<NewPatchworkEvent[]> {
  if (comments.length === 0) return [];
  const discussed = new Map(targets.map(({ row }) => [row.id, row]));
  const onList = new Set(targets.map(({ row, list }) => `${row.id} ${list}`));
  const unsettled = await findUnsettled(
    db,
    comments.map(({ row }) => row),
    discussed,
  );
  return comments.flatMap(({ row, list }) => {
    const target = discussed.get(discussedIdOf(row));
    if (!target || !onList.has(`${target.id} ${list}`) || unsettled.has(row.message_id)) return [];
    const category = target.kind === 'cover' ? 'cover-comment-created' : 'patch-comment-created';
    return { category, list, message_id: target.message_id, comment: row.message_id };
  });
}
