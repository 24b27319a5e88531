// What the settings that hold for a whole list have in common.
import { loadSeriesOnList } from '../../store/tracking/delegates.ts';
import { BadInput } from '../errors.ts';
import type { Change } from '../settle/changes.ts';
import type { Transaction } from '../transaction.ts';
import { MAX_LENGTH, requireText } from './validate.ts';

/** This many series are held in memory at a time. */
const SERIES_PER_STEP = 2000;

/** People write the top of the tree as `/` or `./`, and a deep wildcard as `**`. */
export function parsePath(typed: string): string {
  requireText('the path', typed, MAX_LENGTH.path);
  const path = typed
    .trim()
    .replace(/^\.?\/+/, '')
    .replace(/\*\*\/?/g, '*');
  if (path === '' || /[\p{Cc}?[\]{}]/u.test(path))
    throw new BadInput(
      `expected a file, a folder or a pattern with *, such as lib/ or *.rst, got "${typed}"`,
    );
  return path;
}

/** Settles every series of a list, and returns how many of the changes were news. */
export async function settleList(
  tx: Transaction,
  list: string,
  isNews?: (change: Change) => boolean,
): Promise<number> {
  const series = await loadSeriesOnList(tx.db, list);
  tx.marks().lists.add(list);
  let changed = 0;
  for (let at = 0; at < series.length; at += SERIES_PER_STEP) {
    tx.marks().addSeries(series.slice(at, at + SERIES_PER_STEP));
    changed += (await tx.settle(isNews)).length;
  }
  return changed;
}
