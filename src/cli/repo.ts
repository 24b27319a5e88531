import { summariseInThread } from '../../workers/commit-thread.ts';
import { NotFound } from '../archive/errors.ts';
import {
  addRepository,
  describeRepository,
  findRepository,
  listWithMirrors,
  removeRepository,
  type NewRepository,
} from '../archive/repositories/repositories.ts';
import { suggestBranches, type BranchSuggestion } from '../archive/repositories/suggest-branches.ts';
import { syncRepository } from '../archive/repositories/sync.ts';
import { formatCount } from '../archive/phrases/count.ts';
import { GitError } from '../git/process.ts';
import { shellWord } from '../mail/reply.ts';
import type { Store } from '../store/dialect/dialect.ts';
import { loadFollows } from '../store/ingest/sources.ts';
import { loadListNames } from '../store/read/lists.ts';
import { loadRepositories } from '../store/landing/repositories.ts';
import { abortOnExitSignal, fetchDisplay } from './fetching.ts';
import { checkOpenSeries, warnOfUncheckedSeries } from './bases.ts';
import { describeQueues } from './queues.ts';
import { printItems } from '../terminal/listing.ts';
import { Progress } from '../terminal/progress.ts';
import { formatMegabytes, printJson, printLines, warn } from '../terminal/terminal.ts';
import { withExistingStore, withStore } from './with-store.ts';

interface Output {
  json?: boolean;
}

async function describeChange(store: Store, on: string, before: string): Promise<string> {
  const now = await describeQueues(store, on);
  return now === before ? `Unchanged: ${now}.` : `Before: ${before}.\nNow: ${now}.`;
}

export async function add(path: string, options: Omit<NewRepository, 'path'> & Output): Promise<void> {
  await withStore(async (store) => {
    const before = await describeQueues(store, options.list);
    const added = await addRepository(store, { ...options, path });
    const lists = await loadListNames(store.read);
    const isFollowed = (await loadFollows(store.read)).some((each) => each.list === added.list);
    if (!lists.includes(added.list) && !isFollowed)
      warn(`the list "${added.list}" has no mail yet; the archive has: ${lists.join(', ') || 'none'}`);
    await (options.json
      ? printJson(added)
      : printLines(
          `Repository ${added.id} is linked to ${added.list}. "patchtrail repo sync" or the daemon matches its commits, and sorts the series into projects.`,
          await describeChange(store, added.list, before),
        ));
  });
}

async function printSuggestions(link: { list: string; path: string; suggestions: BranchSuggestion[] }) {
  for (const { ref, series } of link.suggestions)
    await printLines(
      `The branch ${ref} holds ${series} open series. If what it holds is finished, link it:`,
      `  patchtrail repo add --list ${shellWord(link.list)} --ref ${shellWord(ref)} ${shellWord(link.path)}`,
    );
}

export async function list(output: Output): Promise<void> {
  const repositories = await withExistingStore(async (store) =>
    Promise.all(
      (await listWithMirrors(store)).map(async (each) => ({
        ...each,
        suggestions: await suggestBranches(store.read, each.id),
      })),
    ),
  );
  await printItems(repositories, output, 'No repository is linked.', (each) => ({
    ID: each.id,
    LIST: each.list,
    PATH: each.path,
    REF: each.ref,
    PUBLISHED: each.published ? 'yes' : 'no',
    COMMITS: each.commits,
    MATCHED: each.matched,
    SKIPPED: each.skipped,
    MIRROR: each.mirror && formatMegabytes(each.mirror.bytes),
    'LAST SYNC': each.lastSync,
    ERROR: each.error,
  }));
  if (!output.json) for (const each of repositories) await printSuggestions(each);
}

export async function remove(id: number): Promise<void> {
  await withExistingStore((store) => removeRepository(store, id));
  await printLines(`Removed repository ${id}, and the landings that were found in it`);
}

/** Returns whether the branch has moved. */
async function syncOne(store: Store, id: number, signal: AbortSignal, { json }: Output): Promise<boolean> {
  const { list: on } = await findRepository(store.read, id);
  const before = json ? '' : await describeQueues(store, on);
  const whole = new Progress();
  const showFetch = fetchDisplay();
  let reading = new Progress('commit');
  const { read, dropped } = await syncRepository(store, id, {
    summarise: summariseInThread,
    signal,
    fetchProgressed(fetched) {
      showFetch(fetched);
      // The time of the fetch must not count towards the rate of commits.
      reading = new Progress('commit');
    },
    progressed: (done, total) => reading.show(done, done / total),
  }).finally(() => whole.clear());
  const repository = await describeRepository(store.read, await findRepository(store.read, id));
  const changes = `read ${formatCount(read, 'new commit')}${dropped > 0 ? ` and dropped ${dropped} that were rewritten` : ''}`;
  const skippedNote = repository.skipped > 0 ? `; ${repository.skipped} skipped for missing objects` : '';
  const suggestions = await suggestBranches(store.read, id);
  await (json
    ? printJson({ ...repository, read, dropped, suggestions })
    : printLines(
        `${repository.path}: ${changes} in ${whole.seconds.toFixed(1)} s; ${repository.matched.toLocaleString('en')} of ${formatCount(repository.commits, 'commit')} came from ${repository.list}${skippedNote}`,
        await describeChange(store, on, before),
      ));
  if (!json) await printSuggestions({ ...repository, suggestions });
  return read + dropped > 0;
}

export async function sync(
  chosenId: number | undefined,
  { checkAll, ...output }: Output & { checkAll?: boolean },
): Promise<void> {
  await withExistingStore(async (store) => {
    const ids =
      chosenId === undefined ? (await loadRepositories(store.read)).map(({ id }) => id) : [chosenId];
    if (ids.length === 0) throw new NotFound('there is no repository; link one with "patchtrail repo add"');
    const signal = abortOnExitSignal();
    // A first sync stays quick. A later one starts with what that left, so that it can tell which conflicts are new.
    const isLater = (await loadRepositories(store.read)).every(
      ({ id, synced_at }) => !ids.includes(id) || synced_at !== null,
    );
    if (isLater) await checkOpenSeries(store, { checkAll, signal });
    let hasMoved = false;
    for (const id of ids) {
      try {
        if (await syncOne(store, id, signal, output)) hasMoved = true;
      } catch (error) {
        if (!(error instanceof GitError)) throw error;
        warn(`cannot sync repository ${id}: ${error.message}`);
        process.exitCode = 1;
      }
    }
    if (checkAll || (isLater && hasMoved)) await checkOpenSeries(store, { checkAll, signal });
    if (isLater) await warnOfUncheckedSeries(store);
  });
}
