// One history of all that people set, and its undoing.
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
import {
  inAction,
  nameOf,
  requireWritable,
  Unstored,
  type Action,
  type ActionOptions,
  type Actor,
} from './action.ts';
import { reload, type AnnotationKind } from './annotate.ts';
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
import { toTriagedMails } from './triage.ts';
import { requireName } from './validate.ts';
import { isCover } from '../settle/current-patch.ts';

export { lastActionId } from '../../store/tracking/actions.ts';

type AnyKind = AnnotationKind<AnnotationTable, never, unknown>;
const KINDS = [DECISION, DELEGATION, CORRECTION, CONFIRMATION, MOVE, CHECK, RETEST] as unknown as AnyKind[];

async function readEntries(
  db: Database,
  load: (kind: AnyKind) => Promise<AnnotationRow<AnnotationTable>[]>,
): Promise<HistoryEntry[]> {
  const entries: HistoryEntry[][] = [];
  for (const kind of KINDS) entries.push(await toHistoryEntries(db, kind, await load(kind)));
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

/** What an action set, if this person did it or undid it. */
export async function readOwnAction(db: Database, id: number, name: string): Promise<HistoryEntry[]> {
  return (await readActions(db, [id])).filter(({ by, undone }) => (undone?.by ?? by) === name);
}

/** What a person did in their latest actions, oldest first. */
export async function readActionsBy(db: Database, name: string, limit: number): Promise<HistoryEntry[]> {
  return readActions(db, await loadActionIdsBy(db, name, limit));
}

/** Whether the actor made this undo themselves and has not seen it yet, as after a double click. */
async function isOwnUnseen({ db, by, lastAction = Infinity }: Action, undoId: number): Promise<boolean> {
  return undoId > lastAction && (await loadActions(db, [undoId])).get(undoId)?.actor === by;
}

/** Takes back what an action set of one kind, and returns the mails that it was set on. */
async function undoKind(action: Action, kind: AnyKind, id: number) {
  const { db } = action;
  const own = await loadAnnotations(db, kind.table, { actions: [id] });
  const [entry] = own;
  if (!entry) return { mails: [], isRepeat: false };
  if (!kind.revert)
    throw new BadInput(
      `a ${kind.name} cannot be undone${kind.name === 'check' ? '; post another in its place' : ''}`,
    );
  const messageIds = own.map(({ message_id }) => message_id);
  const mails = await findByMessageIds(db, new Set(messageIds));
  await requireWritable(action, mails);
  if (entry.undone_by !== null && (await isOwnUnseen(action, entry.undone_by)))
    return { mails, isRepeat: true };
  if (entry.undone_by !== null) throw new Conflict(await toHistoryEntries(db, kind, own));
  const later = (await loadAnnotations(db, kind.table, { messageIds })).filter(
    (row) =>
      row.id > entry.id &&
      row.action !== id &&
      row.undone_by === null &&
      (kind.setsSame?.(entry, row) ?? true),
  );
  if (later.length > 0) throw new Conflict(await toHistoryEntries(db, kind, later));

  await markUndone(db, kind.table, id, action.id);
  const others = (await kind.alsoChanges?.(db, own)) ?? [];
  await requireWritable(action, others);
  const rivals = kind.name === 'correction' ? [CORRECTION, DECISION] : [CORRECTION];
  await requireNothingUnseen({ ...action, seen: [action.id] }, rivals, [...mails, ...others]);
  await kind.revert(action, mails, entry);
  await action.settle();
  return { mails, isRepeat: false };
}

/**
 * Takes an action back, so that what was set before it holds again, with its own author, note and time. If a later
 * action set the same thing on one of its mails, that is a `Conflict`, and nothing is undone.
 */
export async function undo(
  store: Store,
  id: number,
  by: Actor,
  { lastAction }: Pick<ActionOptions, 'lastAction'> = {},
) {
  requireName('the name of the person who undoes the action', nameOf(by));
  const { items } = await inAction(store, by, { lastAction }, async (action) => {
    const mails = new Map<number, MessageRow>();
    let isRepeat = false;
    for (const kind of KINDS) {
      const undone = await undoKind(action, kind, id);
      for (const mail of undone.mails) mails.set(mail.id, mail);
      isRepeat ||= undone.isRepeat;
    }
    if (mails.size === 0) throw new NotFound(`there is no action ${id} that set anything`);
    const result = { items: await toTriagedMails(action.db, await reload(action.db, [...mails.values()])) };
    if (isRepeat) throw new Unstored(result);
    return result;
  });
  return { items };
}
