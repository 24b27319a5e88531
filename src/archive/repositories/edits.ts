import { group, sort } from 'd3-array';
import { readCommits } from '../../git/commit.ts';
import type { Repository } from '../../git/repository.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { loadEdits, loadLandingsWithoutEdits, updateMatch } from '../../store/landing/matches.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { readViews, type ViewParser } from '../parse/views.ts';
import { inTransaction } from '../transaction.ts';
import { COMMIT_MESSAGE } from '../../patch/interdiff.ts';
import { formatCount } from '../phrases/count.ts';
import { isPublished } from '../settle/published.ts';

const EDITS_PER_WRITE = 500;

/** Stores what maintainers changed in the patches that landed, so that pages need no repository. */
export async function recordEdits(
  store: Store,
  id: number,
  repository: Repository,
  { signal, parser }: { signal?: AbortSignal; parser?: ViewParser },
): Promise<void> {
  const landings = group(await loadLandingsWithoutEdits(store.read, id), ({ hash }) => hash);
  let found: { commit_id: number; message: number; edits: string }[] = [];
  const flush = async () => {
    await inTransaction(store, async (tx) => {
      for (const { edits, ...match } of found) await updateMatch(tx.db, match, { edits });
    });
    found = [];
  };
  for await (const commit of readCommits(repository, [...landings.keys()])) {
    signal?.throwIfAborted();
    if (typeof commit === 'string') continue;
    const matches = landings.get(commit.hash) ?? [];
    const messages = matches.map(({ message }) => message);
    const committed = { message: commit.message, files: commit.files };
    const views = await readViews(store.read, messages, { view: 'edits', committed }, parser);
    for (const match of matches) {
      const edits = views.get(match.message);
      if (typeof edits === 'string') found.push({ ...match, edits });
    }
    if (found.length >= EDITS_PER_WRITE) await flush();
  }
  if (found.length > 0) await flush();
}

/** Leaves out the lines and names of files that only the commit has. */
function withoutLaterCode(edits: string): string {
  const [, message = '', files = ''] =
    new RegExp(`^( ## ${COMMIT_MESSAGE}\\n.*?(?=\\n[ +-]## |$))?(.*)`, 's').exec(edits) ?? [];
  const count = (lines: string) => formatCount(lines.split('\n+').length - 1, 'line');
  const hidden = `\n${files}`.replace(
    /(?:\n\+[^\n]*)+/g,
    (lines) => `\n… ${count(lines)} of a repository that is not published`,
  );
  return message + hidden.slice(1);
}

/** Returns what the maintainer changed in a patch, by commit. A value is null until a sync has computed it. */
export async function readEdits(
  db: Database,
  row: MessageRow,
  mayQuote = false,
): Promise<Map<string, string | null>> {
  const rows = sort(await loadEdits(db, row.id), isPublished);
  return new Map(
    rows.map(({ hash, edits, ...link }) => [
      hash,
      edits && !mayQuote && !isPublished(link) ? withoutLaterCode(edits) : edits,
    ]),
  );
}
