// Finding a base or trying a repair can take seconds, so a read that should be quick says what is to happen instead.
// The choice travels with the store, since an AsyncLocalStorage would slow every promise of the process.
import type { Store } from '../../store/dialect/dialect.ts';

/** With `ask`, the read ends with `NeedsGitWork`. With `skip`, it goes on with what is stored. */
export type GitWork = 'do' | 'ask' | 'skip';
type ReadingStore = Store & { gitWork?: GitWork };

export class NeedsGitWork extends Error {}

export const withGitWork = (store: Store, gitWork: GitWork = 'do'): ReadingStore =>
  gitWork === 'do' ? store : { ...store, gitWork };

export const skipsGitWork = ({ gitWork }: ReadingStore) => gitWork === 'skip';

/** Call this once the work is known to be needed. */
export function mayDoGitWork(store: ReadingStore): boolean {
  if (store.gitWork === 'ask') throw new NeedsGitWork();
  return !skipsGitWork(store);
}
