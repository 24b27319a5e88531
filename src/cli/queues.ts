import { formatCount } from '../archive/phrases/count.ts';
import { listProjects } from '../archive/read/projects.ts';
import { readQueue } from '../archive/search/queue.ts';
import type { Store } from '../store/dialect/dialect.ts';
import { countStrays } from '../store/tracking/states.ts';

/** One line on how many series of a list are open in each project, for a command that changes that. */
export async function describeQueues(store: Store, list: string): Promise<string> {
  const { total } = await readQueue(store, { q: '', list, limit: 0 });
  const shares = (await listProjects(store.read, list)).map(({ name, open }) => `${open} in ${name}`);
  const strays = await countStrays(store.read, list);
  return [
    `${formatCount(total, 'open series', 'open series')} on ${list}${shares.length > 0 ? ` (${shares.join(', ')})` : ''}`,
    ...(strays > 0 ? [`${formatCount(strays, 'patch is', 'patches are')} closed as another project's`] : []),
  ].join('; ');
}
