// For a commit that has no mail: the patches that added the same lines.
import { sort } from 'd3-array';
import type { Commit } from '../../git/commit.ts';
import type { FileDiff } from '../../patch/diff/model.ts';
import { baseName } from '../../patch/diff/paths.ts';
import { rowsOf } from '../../patch/diff/rows.ts';
import type { Query } from '../../query/tree.ts';
import { wordsOf } from '../../query/words.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { loadMails } from '../../store/index/messages.ts';
import { DAY_MS } from '../../store/time.ts';
import { readAnalysis } from '../read/mail.ts';
import {
  findPatches,
  firstOfEachTitle,
  isTelling,
  mostTelling,
  phraseIn,
  toLead,
  type Lead,
} from './lookalikes.ts';

const MAX_GUESSES = 3;
const LINES_SOUGHT = 3;
const CANDIDATES_PER_LINE = 10;
const MIN_LENGTH_ELSEWHERE = 40;
/** A short line such as "}" is sought through the telling ones this near to it. */
const REACH = 5;
/** Clocks differ, and some commit first and post then. */
const MAX_POSTED_LATE_MS = 2 * DAY_MS;

const squeezed = (line: string) => line.replace(/\s+/g, '');
const addedIn = (file: FileDiff) => rowsOf(file).filter(({ text }) => text.startsWith('+'));

/** `place` is the lines that were asked about, as the commit left them. */
function linesToSeek({ files }: Commit, place: { path: string; lines: number[] } | undefined) {
  const added = files
    .filter(({ path }) => path === (place?.path ?? path))
    .flatMap((file) => addedIn(file).map((row) => ({ ...row, path: file.path })));
  const within = (reach: number) =>
    added.filter(
      ({ newLine, text }) =>
        isTelling(text) && (place?.lines.some((line) => Math.abs(line - (newLine ?? 0)) <= reach) ?? true),
    );
  const near = within(0).length > 0 ? within(0) : within(REACH);
  return mostTelling(
    near.map(({ text }) => text),
    LINES_SOUGHT,
  ).flatMap((text) => near.find((row) => row.text === text) ?? []);
}

export async function guessPatches(
  store: Store,
  list: string | undefined,
  commit: Commit,
  place?: { path: string; lines: number[] },
): Promise<Lead[]> {
  const sought = linesToSeek(commit, place);
  const before = {
    type: 'range',
    field: 'date',
    from: null,
    to: commit.committed + MAX_POSTED_LATE_MS,
  } as const;
  const ids = new Set<number>();
  for (const { text, path } of sought) {
    const withLine = (...terms: Query[]) =>
      findPatches(store, list, [phraseIn('added', text), before, ...terms], CANDIDATES_PER_LINE);
    const inFile =
      wordsOf(baseName(path)).length > 0 ? (await withLine(phraseIn('file', baseName(path)))).ids : [];
    // A file can be renamed before it is committed. But a line that several patches add to other files says nothing.
    const anywhere = inFile.length === 0 && text.length >= MIN_LENGTH_ELSEWHERE ? (await withLine()).ids : [];
    for (const id of anywhere.length <= MAX_GUESSES ? [...inFile, ...anywhere] : []) ids.add(id);
  }
  const scored = [];
  for (const mail of await loadMails(store.read, 'id', ids)) {
    const files = (await readAnalysis(store.read, mail.row.id)).patch?.files ?? [];
    const added = new Set(files.flatMap(addedIn).map(({ text }) => squeezed(text)));
    scored.push({ ...mail, shared: sought.filter(({ text }) => added.has(squeezed(text))).length });
  }
  const ranked = sort(
    scored.filter(({ shared }) => shared > 0),
    ({ shared }) => -shared,
    ({ row }) => -row.date,
  );
  return firstOfEachTitle(ranked).slice(0, MAX_GUESSES).map(toLead);
}
