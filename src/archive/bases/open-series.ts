// Without a daemon, the command that needs to know whether open series still apply has to find out.
import { listBacklog } from '../../store/bases/bases.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import type { BacklogOptions } from './backlog.ts';

/** This is enough for the open series of a small project, and a script hardly notices it. */
const BRIEF_CHECK_MS = 2000;

export interface CheckOptions extends Pick<BacklogOptions, 'signal' | 'progressed'> {
  /** Otherwise the check is brief, and tells of no progress. */
  checkAll?: boolean | undefined;
}

export async function countUnchecked(store: Store): Promise<number> {
  return (await listBacklog(store.read)).length;
}

/** The answer to such a query is complete only once all open series are checked. */
export function asksForConflicts(query: string): boolean {
  return /\bis:\S*conflicting/i.test(query);
}

/** Returns the reasons why some series could not be checked. An archive that cannot be written to is one. */
export async function checkForConflicts(
  store: Store,
  { checkAll, signal, progressed }: CheckOptions,
): Promise<string[]> {
  if ((await countUnchecked(store)) === 0) return [];
  // This loads the mail parser, which a command that has nothing to do would wait for in vain.
  const { workOnBacklog } = await import('./backlog.ts');
  const extent = checkAll ? { progressed } : { until: AbortSignal.timeout(BRIEF_CHECK_MS) };
  return workOnBacklog(store, { signal, ...extent }).catch((error: unknown) => {
    if (error instanceof Error && store.isOutage(error)) return [error.message];
    throw error;
  });
}
