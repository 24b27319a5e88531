import { checkForConflicts, countUnchecked, type CheckOptions } from '../archive/bases/open-series.ts';
import { formatCount } from '../archive/phrases/count.ts';
import type { Store } from '../store/dialect/dialect.ts';
import { Progress } from '../terminal/progress.ts';
import { warn } from '../terminal/terminal.ts';

export async function checkOpenSeries(store: Store, options: CheckOptions): Promise<void> {
  const progress = new Progress('checked base');
  const progressed = (done: number, total: number) => progress.show(done, done / total);
  const problems = await checkForConflicts(store, { ...options, progressed }).finally(() => progress.clear());
  for (const problem of problems) warn(`cannot tell whether every open series applies: ${problem}`);
}

export async function warnOfUncheckedSeries(store: Store): Promise<void> {
  const count = await countUnchecked(store);
  if (count > 0)
    warn(
      `${formatCount(count, 'open series has', 'open series have')} yet to be checked for conflicts; --check-all or the daemon does that`,
    );
}
