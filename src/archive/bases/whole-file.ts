// A file as it was before and after a patch, from the commits of the patch's series.
import { GitError } from '../../git/process.ts';
import type { Analysis } from '../../patch/analyse.ts';
import { groupByCommit } from '../../patch/commit-groups.ts';
import type { FileDiff } from '../../patch/diff/model.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { NotFound, Unprocessable } from '../errors.ts';
import { seriesRepositoryOf } from '../landing/mirrors.ts';
import { isPublished } from '../settle/published.ts';
import type { AppliedPatch } from '../settle/series-ref.ts';
import { requireBase } from './on-demand.ts';
import { loadBase } from '../../store/bases/bases.ts';
import { DUE } from '../../store/bases/schema.ts';
import { filterComplete } from '../../store/index/series.ts';

export const SIDES = ['before', 'after'] as const;
export type Side = (typeof SIDES)[number];

/** Source files are smaller, and a page shows no more. */
export const MAX_FILE_BYTES = 4 * 1024 * 1024;

export interface WholeFile {
  diff: FileDiff;
  path: string;
  content: Buffer;
}

export const linesOf = (content: Buffer) =>
  content.length > 0
    ? content
        .toString()
        .replace(/\r?\n$/, '')
        .split(/\r?\n/)
    : [];

/** Tells from what is stored whether to offer a patch's files. Only an attempt shows that for a series without a base yet. */
export async function mayHaveFiles(db: Database, { series, replaced }: MessageRow): Promise<boolean> {
  if (series === null || replaced || !(await filterComplete(db, [series])).has(series)) return false;
  const row = await loadBase(db, series);
  return row?.due !== DUE.never || row.head !== null;
}

async function findCommits(store: Store, row: MessageRow) {
  const { result, link } = await requireBase(store, row.series ?? 0);
  if (link && !isPublished(link))
    throw new NotFound(
      'the repository of this patch is not published; the operator can allow that with "patchtrail repo add --publish"',
    );
  const commits = (JSON.parse(result?.commits ?? '[]') as AppliedPatch[]).flatMap(([messageId, commit]) =>
    messageId === row.message_id ? commit : [],
  );
  if (!link || commits.length === 0)
    throw new NotFound(
      'no commit of a published branch is known that this patch applies to, so its files cannot be shown',
    );
  return { commits, ours: seriesRepositoryOf(store, link) };
}

/** `index` is the file's place in the patch, from 0. */
export async function readWholeFile(
  store: Store,
  row: MessageRow,
  { patch, sections }: Analysis,
  index: number,
  side: Side,
): Promise<WholeFile> {
  const diff = patch?.files[index];
  if (!diff) throw new NotFound(`<${row.message_id}> has no file ${index + 1}`);
  const { commits, ours } = await findCommits(store, row);
  // Grouping may parse the diffs anew, so a file is known by its place.
  const parts = groupByCommit(sections).flatMap((group, at) =>
    group.flatMap(({ files }) => files.map(() => at)),
  );
  const path = side === 'before' ? (diff.oldPath ?? diff.path) : diff.path;
  const name = `${commits[parts[index] ?? 0] ?? commits[0]}${side === 'before' ? '^' : ''}:${path}`;
  try {
    // git reads a name up to the end of its line, and dies at a path that starts with a dot and a slash.
    const objects = /[\r\n\0]|^\.\.?\//.test(path) ? [] : ours.open().readObjects([name], MAX_FILE_BYTES);
    for await (const { content, size, type } of objects) {
      if (size > MAX_FILE_BYTES)
        throw new Unprocessable(`expected a file of at most ${MAX_FILE_BYTES} bytes, got ${size}`);
      if (content && type === 'blob') return { diff, path, content };
    }
  } catch (error) {
    throw error instanceof GitError ? new Unprocessable('the repository cannot be read here') : error;
  }
  throw new NotFound(`there is no file ${path} ${side} this patch`);
}
