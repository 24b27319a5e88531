// Compares a write with what happened after its writer last looked.
import { group } from 'd3-array';
import type { MessageRow } from '../../store/schema.ts';
import type { AnnotationTable } from '../../store/tracking/annotations.ts';
import type { Action } from './action.ts';
import type { AnyPlan } from './annotate.ts';
import { inOrder, loadAbout, toHistoryEntries, type Described, type HistoryEntry } from './history-entry.ts';
import { Conflict } from './refusals.ts';

/** Finds the action that these plans repeat, as after a double click: the writer's own, which they have not seen yet. */
export async function findRepeated(
  { db, by, lastAction, seen = [] }: Action,
  plans: AnyPlan[],
): Promise<number | undefined> {
  if (lastAction === undefined) return undefined;
  const known = seen.reduce((a, b) => Math.max(a, b), lastAction);
  let repeated: number[] | undefined;
  for (const { kind, named, rows, wasMeant } of plans) {
    if (rows.length === 0 && !wasMeant) continue;
    const keyOf = (row: (typeof rows)[number]) => JSON.stringify([row.message_id, kind.describe(row)]);
    const own = (await loadAbout(db, kind, named)).filter(
      ({ actor, action, undone_by }) => actor === by && action > known && undone_by === null,
    );
    const same = [...group(own, ({ action }) => action)].flatMap(([action, stored]) => {
      const keys = new Set(stored.map(keyOf));
      const isSame =
        rows.length > 0 ? rows.every((row) => keys.has(keyOf(row))) : stored.some((row) => wasMeant?.(row));
      return isSame ? action : [];
    });
    repeated = repeated?.filter((action) => same.includes(action)) ?? same;
  }
  return repeated?.at(-1);
}

/**
 * Throws a `Conflict` if something of these kinds was set or undone on these mails, and the writer has not seen it.
 * The action that the write repeats is no reason by itself.
 */
export async function requireNothingUnseen(
  { db, lastAction, seen = [] }: Action,
  kinds: Described<AnnotationTable>[],
  mails: MessageRow[],
  repeated?: number,
): Promise<void> {
  if (lastAction === undefined) return;
  const [shown, actions] = [new Set(seen), new Set<number>()];
  let entries: HistoryEntry[] = [];
  for (const kind of kinds) {
    const unseen = (await loadAbout(db, kind, mails)).filter(({ action, undone_by }) => {
      const latest = undone_by ?? action;
      return latest > lastAction && !shown.has(latest);
    });
    for (const { action, undone_by } of unseen) actions.add(undone_by ?? action);
    entries = entries.concat(await toHistoryEntries(db, kind, unseen));
  }
  if ([...actions].some((action) => action !== repeated)) throw new Conflict(inOrder(entries), [...actions]);
}
