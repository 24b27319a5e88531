// Lays out the patches of a series for each of its linked branches.
import { max, sort, sum } from 'd3-array';
import { withScratch, type ReadDiff } from '../../git/apply.ts';
import { Branch, type Stack } from '../../git/bases/branch.ts';
import type { Search } from '../../git/bases/find-base.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { openLinked, seriesRepositoryOf } from '../landing/mirrors.ts';
import { readViews, type ViewParser } from '../parse/views.ts';
import type { PatchView } from '../parse/patch-view.ts';
import type { Task } from './task.ts';
import type { SeriesRepository } from '../../git/refs/series-repository.ts';
import { loadAddedTrailers } from '../read/added-trailers.ts';
import { isPublished } from '../settle/published.ts';

/** The largest real series have a few hundred patches, and few come near this size. */
const MAX_PATCHES = 1000;
const MAX_BYTES = 64 * 2 ** 20;
const MAX_PATHS = 20_000;

export class OverLimit extends Error {}

export interface Workbench {
  link: Task['repositories'][number];
  branch: Branch;
  ours: SeriesRepository;
  /** Whether a tag in the subject, such as "for-next", names this branch. */
  isNamed: boolean;
  /** The diffs of these patches, with the patch that each is from. */
  stackOf(patches: MessageRow[]): Promise<Stack & { owners: MessageRow[] }>;
  searchFor(patches: MessageRow[]): Promise<Search & { owners: MessageRow[] }>;
  lacksTabs(patch: MessageRow): boolean;
}

export async function readPatchViews(db: Database, task: Task, parser: ViewParser | undefined) {
  const rows = [...(task.cover ? [task.cover] : []), ...task.patches, ...task.needed.map(({ row }) => row)];
  if (rows.length > MAX_PATCHES)
    throw new OverLimit(`expected at most ${MAX_PATCHES} patches, got ${rows.length}`);
  const views = new Map<number, PatchView>();
  const { trailersOf } = await loadAddedTrailers(db, rows);
  for (const row of rows) {
    const { id } = row;
    const view = (await readViews(db, [id], { view: 'patch', trailers: trailersOf(row) }, parser)).get(id);
    if (view) views.set(id, view);
    if (sum(views.values(), ({ mbox }) => mbox.length) > MAX_BYTES)
      throw new OverLimit(`expected at most ${MAX_BYTES} bytes of patches, got more`);
  }
  if (sum(views.values(), ({ blobs }) => new Set(blobs.map(([path]) => path)).size) > MAX_PATHS)
    throw new OverLimit(`expected changes to at most ${MAX_PATHS} files, got more`);
  return views;
}

function namesRef(prefix: string, ref: string): boolean {
  const plain = (name: string) =>
    name
      .toLowerCase()
      .replace(/^.*\/|^for-/g, '')
      .replace(/^for-/, '');
  return plain(prefix) === plain(ref);
}

function toWorkbench(
  task: Task,
  views: Map<number, PatchView>,
  link: Workbench['link'],
  branch: Branch,
  ours: SeriesRepository,
): Workbench {
  const viewsOf = (rows: (MessageRow | undefined)[]) => rows.flatMap((row) => views.get(row?.id ?? 0) ?? []);
  const outer = viewsOf([task.cover, task.patches[0], task.patches.at(-1)]);
  const read = new Map<number, ReadDiff[]>();
  const unreadable = { file: '', sources: [], fault: 'the mail cannot be parsed' };

  async function stackOf(patches: MessageRow[]) {
    for (const { id } of patches.filter((patch) => !read.has(patch.id))) {
      const mbox = views.get(id)?.mbox;
      read.set(id, mbox?.length ? await branch.scratch.readMbox(Buffer.from(mbox)) : [unreadable]);
    }
    const diffs = patches.flatMap(({ id }) => read.get(id) ?? []);
    const owners = patches.flatMap((patch) => read.get(patch.id)?.map(() => patch) ?? []);
    return { diffs, owners, paths: await branch.scratch.pathsOf(diffs) };
  }

  async function searchFor(patches: MessageRow[]) {
    // Only the first patch that touches a file names the blob that the base has.
    const blobs = new Map(
      viewsOf(patches)
        .flatMap((view) => view.blobs)
        .reverse(),
    );
    return {
      ...(await stackOf(patches)),
      branch,
      blobs: [...blobs],
      date: max(task.patches, ({ date, received }) => date || received) ?? 0,
      declared: [...new Set(outer.flatMap(({ declared }) => declared ?? []))],
      landings: task.landings.filter(({ repository }) => repository === link.id).map(({ hash }) => hash),
      required: task.landedDependencies,
    };
  }
  const isNamed = outer.some(({ prefixes }) => prefixes.some((prefix) => namesRef(prefix, link.ref)));
  const lacksTabs = ({ id }: MessageRow) => views.get(id)?.lacksTabs ?? false;
  return { link, branch, ours, isNamed, stackOf, searchFor, lacksTabs };
}

/** Gives `work` a workbench for each linked branch, those that the subject names first, and then those that are published. */
export function withWorkbenches<Result>(
  store: Store,
  task: Task,
  views: Map<number, PatchView>,
  signal: AbortSignal,
  work: (benches: Workbench[]) => Promise<Result>,
): Promise<Result> {
  async function open(benches: Workbench[]): Promise<Result> {
    const link = task.repositories[benches.length];
    if (!link)
      return work(
        sort(
          benches,
          ({ isNamed }) => Number(!isNamed),
          (bench) => Number(!isPublished(bench.link)),
        ),
      );
    const { repository } = openLinked(store, link);
    return withScratch(
      repository,
      (scratch) =>
        open([
          ...benches,
          toWorkbench(
            task,
            views,
            link,
            new Branch(repository, scratch, link.tip, signal),
            seriesRepositoryOf(store, link),
          ),
        ]),
      signal,
    );
  }
  return open([]);
}
