import { formatCount } from '../archive/phrases/count.ts';
import { listBacklog } from '../store/bases/bases.ts';
import type { Store } from '../store/dialect/dialect.ts';
import { Progress } from '../terminal/progress.ts';
import { warn } from '../terminal/terminal.ts';

/** This is enough for the open series of a small project, and a script hardly notices it. */
const BRIEF_CHECK_MS = 2000;

/** Without a daemon, the command that needs to know whether open series still apply has to find out. */
export async function checkOpenSeries(
  store: Store,
  { checkAll = false, signal }: { checkAll?: boolean | undefined; signal?: AbortSignal },
): Promise<void> {
  if ((await listBacklog(store.read)).length === 0) return;
  // This loads the mail parser, which a command that has nothing to do would wait for in vain.
  const { workOnBacklog } = await import('../archive/bases/backlog.ts');
  const progress = new Progress('checked base');
  const progressed = (done: number, total: number) => progress.show(done, done / total);
  const extent = checkAll ? { progressed } : { until: AbortSignal.timeout(BRIEF_CHECK_MS) };
  const problems = await workOnBacklog(store, { signal, ...extent })
    .catch((error: unknown) => {
      if (error instanceof Error && store.isOutage(error)) return [error.message];
      throw error;
    })
    .finally(() => progress.clear());
  for (const problem of problems) warn(`cannot tell whether every open series applies: ${problem}`);
}

export async function warnOfUncheckedSeries(store: Store): Promise<void> {
  const { length } = await listBacklog(store.read);
  if (length > 0)
    warn(
      `${formatCount(length, 'open series has', 'open series have')} yet to be checked for conflicts; --check-all or the daemon does that`,
    );
}

export function asksForConflicts(query: string): boolean {
  return /\bis:\S*conflicting/i.test(query);
}
