// One history of all that people set, and its undoing.
import { greatest, max } from 'd3-array';
import type { Store } from '../../store/dialect/dialect.ts';
import { findByMessageIds, loadRows } from '../../store/index/messages.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { loadActionIdsBy, loadActions } from '../../store/tracking/actions.ts';
import {
  loadAnnotations,
  markUndone,
  type AnnotationRow,
  type AnnotationTable,
} from '../../store/tracking/annotations.ts';
import { BadInput, NotFound } from '../errors.ts';
import { readTitles } from '../read/titles.ts';
import {
  inAction,
  nameOf,
  requireWritable,
  Unstored,
  type Action,
  type ActionOptions,
  type Actor,
} from './action.ts';
import { reload, type AnyKind } from './annotate.ts';
import { CHECK } from './checks.ts';
import { CONFIRMATION } from './confirmations.ts';
import { requireNothingUnseen } from './conflicts.ts';
import { CORRECTION, namingBothSeries } from './correction-kind.ts';
import { DECISION } from './decisions.ts';
import { DELEGATION } from './delegations.ts';
import { inOrder, loadAbout, toHistoryEntries, type HistoryEntry } from './history-entry.ts';
import { MOVE } from './projects.ts';
import { Conflict } from './refusals.ts';
import { RETEST } from './retests.ts';
import { SENDER_CONFIRMATION } from './sender-confirmations.ts';
import { toTriagedMails } from './triage.ts';
import { planUndo, type LeftMail } from './undo-plan.ts';
import { requireName } from './validate.ts';
import { isCover } from '../settle/current-patch.ts';

export { lastActionId } from '../../store/tracking/actions.ts';

const KINDS = [
  DECISION,
  DELEGATION,
  CORRECTION,
  CONFIRMATION,
  SENDER_CONFIRMATION,
  MOVE,
  CHECK,
  RETEST,
] as unknown as AnyKind[];

async function readEntries(
  db: Database,
  load: (kind: AnyKind) => Promise<AnnotationRow<AnnotationTable>[]>,
): Promise<HistoryEntry[]> {
  const entries: HistoryEntry[][] = [];
  for (const kind of KINDS) {
    const rows = await load(kind);
    if (rows.length > 0) entries.push(await toHistoryEntries(db, kind, rows));
  }
  return inOrder(entries.flat());
}

/** These entries are read away from the mails that they were set on. */
function readActions(db: Database, actions: number[]): Promise<HistoryEntry[]> {
  return readEntries(db, async ({ table }) =>
    table === 'corrections'
      ? (await loadAnnotations(db, table, { actions })).map(namingBothSeries)
      : loadAnnotations(db, table, { actions }),
  );
}

/** Who did what to a mail, or to any mail of its series, oldest first. */
export async function readHistory(
  db: Database,
  row: MessageRow,
  wholeSeries = false,
): Promise<HistoryEntry[]> {
  const mails =
    row.series !== null && (wholeSeries || isCover(row)) ? await loadRows(db, 'series', [row.series]) : [row];
  return readEntries(db, (kind) => loadAbout(db, kind, mails));
}

/** The report of an undo names this many of the mails that it left. */
const MAX_NAMED_LEFT = 100;

export interface OwnAction {
  /** What was set or, after an undo, what that undo took back. */
  entries: HistoryEntry[];
  left: (LeftMail & { title: string | null })[];
  leftCount: number;
}

/** What an action set, or what its latest undo took back and left, if this person did that. */
export async function readOwnAction(db: Database, id: number, name: string): Promise<OwnAction> {
  const all = await readActions(db, [id]);
  const latest = greatest(all, ({ undone }) => undone?.date ?? '')?.undone;
  const entries = all.filter(
    ({ by, undone }) => undone?.date === latest?.date && (undone?.by ?? by) === name,
  );
  const left = latest && entries.length > 0 ? (await planUndo(db, KINDS, id)).left : [];
  const named = left.slice(0, MAX_NAMED_LEFT);
  const titles = await readTitles(
    db,
    named.map(({ messageId }) => ({ messageIds: [messageId] })),
  );
  return {
    entries,
    left: named.map((mail) => ({ ...mail, title: titles.get(mail.messageId) ?? null })),
    leftCount: left.length,
  };
}

/** What a person did in their latest actions, oldest first. */
export async function readActionsBy(db: Database, name: string, limit: number): Promise<HistoryEntry[]> {
  return readActions(db, await loadActionIdsBy(db, name, limit));
}

/** Whether the actor made this undo themselves and has not seen it yet, as after a double click. */
async function isOwnUnseen({ db, by, lastAction = Infinity }: Action, undoId: number): Promise<boolean> {
  return undoId > lastAction && (await loadActions(db, [undoId])).get(undoId)?.actor === by;
}

type Row = AnnotationRow<AnnotationTable>;

function mailsOf(rows: Row[], mails: MessageRow[]): MessageRow[] {
  const messageIds = new Set(rows.map(({ message_id }) => message_id));
  return mails.filter(({ message_id }) => messageIds.has(message_id));
}

/** Takes back these rows of one kind, which are on these mails. */
async function undoRows(action: Action, kind: AnyKind, rows: Row[], mails: MessageRow[]): Promise<void> {
  const [entry] = rows;
  if (!entry) return;
  await markUndone(
    action.db,
    kind.table,
    rows.map(({ id }) => id),
    action.id,
  );
  const others = (await kind.alsoChanges?.(action.db, rows)) ?? [];
  await requireWritable(action, others);
  const rivals = kind.name === 'correction' ? [CORRECTION, DECISION] : [CORRECTION];
  const seen = [action.id, ...(action.seen ?? [])];
  await requireNothingUnseen({ ...action, seen }, rivals, [...mails, ...others]);
  await kind.revert?.(action, mails, entry);
  await action.settle();
}

interface UndoOptions extends Pick<ActionOptions, 'lastAction' | 'seen'> {
  /** Leaves a mail that was changed after `lastAction` too. Otherwise that is a `Conflict`, as for any write. */
  leavesUnseen?: boolean;
}

/**
 * Takes an action back, so that what was set before it holds again, with its own author, note and time. `items` are
 * the mails on which it was undone. Those on which a later action set the same thing are `left`, and another undo
 * reaches them once that one is undone. With no mail to undo it on, that is a `Conflict`.
 */
export async function undo(store: Store, id: number, by: Actor, options: UndoOptions = {}) {
  requireName('the name of the person who undoes the action', nameOf(by));
  const { lastAction, seen, leavesUnseen } = options;
  const { items, left } = await inAction(store, by, { lastAction, seen }, async (action) => {
    const { db } = action;
    const { parts, later, left: leftMails } = await planUndo(db, KINDS, id);
    const final = parts.find(({ kind }) => !kind.revert)?.kind.name;
    if (final)
      throw new BadInput(
        `a ${final} cannot be undone${final === 'check' ? '; post another in its place' : ''}`,
      );
    const rows = parts.flatMap((part) => part.rows);
    const mails = await findByMessageIds(db, new Set(rows.map(({ message_id }) => message_id)));
    if (mails.length === 0) throw new NotFound(`there is no action ${id} that set anything`);
    await requireWritable(action, mails);
    const resultFor = async (undone: Row[]) => ({
      items: await toTriagedMails(db, await reload(db, mailsOf(undone, mails))),
      left: leftMails,
    });

    const free = parts.flatMap((part) => part.free);
    if (mailsOf(free, mails).length === 0) {
      const lastUndo = max(rows, ({ undone_by }) => undone_by);
      if (lastUndo !== undefined && (await isOwnUnseen(action, lastUndo)))
        throw new Unstored(await resultFor(rows.filter(({ undone_by }) => undone_by === lastUndo)));
      throw new Conflict(later.length > 0 ? later : await readActions(db, [id]));
    }
    const unseen = later.filter((entry) => entry.action > (lastAction ?? Infinity));
    if (unseen.length > 0 && !leavesUnseen) throw new Conflict(unseen);
    for (const part of parts) await undoRows(action, part.kind, part.free, mailsOf(part.free, mails));
    return resultFor(free);
  });
  return { items, left };
}
