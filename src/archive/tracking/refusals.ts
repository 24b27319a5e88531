import type { HistoryEntry } from './history-entry.ts';

/** A write that the token's lists do not allow. */
export class Forbidden extends Error {}

function describe({ by, text, date, undone, messageIds }: HistoryEntry): string {
  const done = `on <${messageIds[0]}>, ${by} ${text} at ${date}`;
  return undone ? `${done}, which ${undone.by} undid at ${undone.date}` : done;
}

/** A write that would overwrite what its author has not seen. `entries` are those changes, oldest first. */
export class Conflict extends Error {
  constructor(readonly entries: HistoryEntry[]) {
    super(`nothing was changed, because someone acted first: ${entries.slice(-1).map(describe).join()}`);
  }
}
