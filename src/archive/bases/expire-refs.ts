// Deletes the commits that this host made and no longer needs. Any of them can be made again.
import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { sort } from 'd3-array';
import { UNWRITABLE } from '../../git/refs/series-repository.ts';
import { findSeriesWithHeads, loadRefs } from '../../store/bases/refs.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { loadRepositories } from '../../store/landing/repositories.ts';
import { DAY_MS } from '../../store/time.ts';
import { seriesFolder, seriesRepositoryOf } from '../landing/mirrors.ts';
import { isPublished } from '../settle/published.ts';

/** A crawler asks for every series, and each pack slows git a little. */
export const CLOSED_REFS = { KEPT_MS: 30 * DAY_MS, MOST: 1000 };
const INTERVAL_MS = 60_000;

export async function expireRefs(store: Store, now = Date.now()): Promise<void> {
  const db = store.read;
  const published = (await loadRepositories(db))
    .filter(isPublished)
    .map((link) => seriesRepositoryOf(store, link));
  for (const name of await readdir(seriesFolder(store)).catch(() => [])) {
    const folder = join(seriesFolder(store), name);
    const ours = published.find((each) => each.folder === folder);
    if (!ours) await rm(folder, { recursive: true, force: true });
    await ours?.keepOnly(async (used) => {
      const rows = await loadRefs(db, await findSeriesWithHeads(db, [...used.keys()]));
      const ageOf = ({ head }: (typeof rows)[number]) => now - (used.get(head ?? '') ?? 0);
      const closed = sort(
        rows.filter((row) => !row.is_open && ageOf(row) <= CLOSED_REFS.KEPT_MS),
        ageOf,
      );
      const kept = [...rows.filter(({ is_open }) => is_open), ...closed.slice(0, CLOSED_REFS.MOST)];
      return new Set(kept.flatMap(({ head }) => head ?? []));
    });
  }
}

let expired = 0;

/** For work that comes often. A folder that cannot be written to is no reason to fail it. */
export async function expireRefsNowAndThen(store: Store): Promise<void> {
  if (Date.now() - expired < INTERVAL_MS) return;
  expired = Date.now();
  await expireRefs(store).catch((error: NodeJS.ErrnoException) => {
    if (!UNWRITABLE.includes(error.code ?? '')) throw error;
  });
}
