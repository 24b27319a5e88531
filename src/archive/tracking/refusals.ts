import { Unprocessable } from '../errors.ts';
import type { HistoryEntry } from './history-entry.ts';

export { Forbidden } from '../errors.ts';

function describe({ by, text, date, undone, messageIds }: HistoryEntry): string {
  const done = `on <${messageIds[0]}>, ${by} ${text} at ${date}`;
  return undone ? `${done}, which ${undone.by} undid at ${undone.date}` : done;
}

/** A write that would overwrite what its author has not seen. `entries` are those changes, oldest first. */
export class Conflict extends Error {
  constructor(
    readonly entries: HistoryEntry[],
    /** The actions that made or undid them. A write that has `seen` these goes through. */
    readonly actions: number[] = [],
  ) {
    super(`nothing was changed, because someone acted first: ${entries.slice(-1).map(describe).join()}`);
  }
}

/** A write with an effect that its author may not have meant. It goes through once they confirm it. */
export class Unconfirmed extends Unprocessable {
  constructor(readonly doubt: string) {
    super(`${doubt}; to do it anyway, repeat it with --force, or with "force": true in the API`);
  }
}
