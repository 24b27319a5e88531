import { readCommits } from '../../git/commit.ts';
import type { Repository } from '../../git/repository.ts';
import type { FileDiff } from '../../patch/diff/model.ts';
import { baseName } from '../../patch/diff/paths.ts';
import { interdiff } from '../../patch/interdiff.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { loadEdits, loadLandingsWithoutEdits, updateMatch } from '../../store/landing/matches.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { readAnalysis } from '../read/mail.ts';
import { inTransaction } from '../transaction.ts';

const EDITS_PER_WRITE = 500;

/** Leaves out context and folders, which change even when a patch is merely applied to another tree. */
function changedLines(files: FileDiff[], ignoreWhitespace: boolean): string[] {
  return files
    .toSorted((a, b) => baseName(a.path).localeCompare(baseName(b.path), 'en'))
    .flatMap(({ path, hunks }) => [
      `## ${baseName(path)}`,
      ...hunks.flatMap(({ lines }) => lines.filter((line) => line[0] === '+' || line[0] === '-')),
    ])
    .map((line) => (ignoreWhitespace ? line.replace(/\s+/g, ' ').trimEnd() : line));
}

/** Stores what maintainers changed in the patches that landed, so that pages need no repository. */
export async function recordEdits(
  store: Store,
  id: number,
  repository: Repository,
  signal: AbortSignal | undefined,
): Promise<void> {
  const landings = new Map(
    (await loadLandingsWithoutEdits(store.read, id)).map((match) => [match.hash, match]),
  );
  let found: { commit_id: number; message: number; edits: string }[] = [];
  const flush = async () => {
    await inTransaction(store, async (tx) => {
      for (const { edits, ...match } of found) await updateMatch(tx.db, match, { edits });
    });
    found = [];
  };
  for await (const commit of readCommits(repository, [...landings.keys()])) {
    signal?.throwIfAborted();
    const match = typeof commit !== 'string' && landings.get(commit.hash);
    const patch = match && (await readAnalysis(store.read, match.message)).patch;
    if (!match || !patch) continue;
    const isDamaged = patch.damage.length > 0;
    const edits = interdiff(changedLines(patch.files, isDamaged), changedLines(commit.files, isDamaged));
    if (found.push({ ...match, edits: edits.join('\n') }) >= EDITS_PER_WRITE) await flush();
  }
  if (found.length > 0) await flush();
}

/** Returns what the maintainer changed in a patch, by commit. A value is null until a sync has computed it. */
export function readEdits(db: Database, row: MessageRow): Promise<Map<string, string | null>> {
  return loadEdits(db, row.id);
}
