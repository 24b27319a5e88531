// Was something like this proposed before, and what became of it?
import { rollups, sort } from 'd3-array';
import type { FileDiff } from '../../patch/diff/model.ts';
import { findDiffs } from '../../patch/diff/find-diffs.ts';
import { baseName } from '../../patch/diff/paths.ts';
import { changeSimilarity, countShared, sketchOf } from '../../patch/similarity.ts';
import { wordsOf } from '../../query/words.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { loadMails } from '../../store/index/messages.ts';
import type { MessageRow } from '../../store/schema.ts';
import { placeMails } from '../../store/search/discussions.ts';
import { BadInput } from '../errors.ts';
import { readAnalysis } from '../read/mail.ts';
import { readDiscussions, type Discussion } from '../search/discussions.ts';
import { findersOf } from '../search/snippets.ts';
import { EVERYTHING, type Query, type State } from '../../query/tree.ts';
import { findPatches, mostTelling, phraseIn } from './lookalikes.ts';

/** The fields of a discussion's best mail are those of its most similar patch. */
export interface Similar extends Discussion {
  /** The share of changed lines that this patch has in common with the diff, in percent. */
  similarity: number;
  sharedFiles: number;
  /** Of this patch, whose series may have another `outcome`. */
  state: State | null;
}

export interface SimilarRequest {
  list?: string;
  limit: number;
  /** A diff, perhaps within a mail or a commit, or else a patch of the archive. */
  diff?: string;
  row?: MessageRow;
}

export const MAX_DIFF_BYTES = 1024 * 1024;
/** How many clues of each kind are looked up, and how many patches for each. */
const CLUES = { LINES: 8, NAMES: 10, PLACES: 5, FILES: 3, PATCHES: 40 };
/** A clue counts for less the more patches have it. One that this many have counts for nothing. */
const COMMON = 1000;
/** Below this share of all the clues' weight, a patch merely touches the same file. */
const MIN_SHARE = 0.2;
/** Many things are done to one file. */
const FILE_WEIGHT = 0.4;
const NAME = /\b[A-Za-z_]\w*(?:_|[a-z][A-Z])\w*/g;

const changed = (files: FileDiff[], sign: string) =>
  files.flatMap(({ hunks }) => hunks.flatMap(({ lines }) => lines.filter((line) => line.startsWith(sign))));

/** Another attempt at the same thing has some of the same lines, brings the same names, or changes the same function. */
function cluesOf(files: FileDiff[]): Query[][] {
  const [added, removed] = [changed(files, '+'), changed(files, '-')];
  const namesIn = (lines: string[]) => new Set(lines.flatMap((line) => line.slice(0, 500).match(NAME) ?? []));
  const longest = (names: string[], count: number) =>
    sort(new Set(names), ({ length }) => -length).slice(0, count);
  const [addedNames, removedNames] = [namesIn(added), namesIn(removed)];
  const largest = sort(
    files.filter(({ path }) => wordsOf(baseName(path)).length > 0),
    (file) => -file.added - file.removed,
  );
  const inFile = ({ path }: FileDiff) => phraseIn('file', baseName(path));
  const places = largest.flatMap((file) =>
    [...new Set(file.hunks.flatMap(({ heading }) => /(\w+) ?\(/.exec(heading.slice(0, 200))?.[1] ?? []))].map(
      (name) => [inFile(file), phraseIn('func', name)],
    ),
  );
  return [
    ...mostTelling(added, CLUES.LINES).map((line) => [phraseIn('added', line)]),
    ...mostTelling(removed, CLUES.LINES).map((line) => [phraseIn('removed', line)]),
    ...longest(
      [...addedNames].filter((name) => !removedNames.has(name)),
      CLUES.NAMES,
    ).map((name) => [phraseIn('added', name)]),
    ...places.slice(0, CLUES.PLACES),
    ...largest.slice(0, CLUES.FILES).map((file) => [inFile(file)]),
  ];
}

async function readFiles({ read: db }: Store, { diff = '', row }: SimilarRequest): Promise<FileDiff[]> {
  if (Buffer.byteLength(diff) > MAX_DIFF_BYTES)
    throw new BadInput(`expected a diff of at most ${MAX_DIFF_BYTES} bytes, got more`);
  const files = row
    ? (await readAnalysis(db, row.id)).sections.flatMap((section) => section.files)
    : findDiffs(diff.split(/\r?\n/));
  if (files.length > 0) return files;
  throw new BadInput(
    `expected a diff, such as "git diff" prints, but ${row ? `<${row.message_id}>` : 'the text'} has none`,
  );
}

export async function findSimilar(store: Store, request: SimilarRequest): Promise<{ items: Similar[] }> {
  const db = store.read;
  const files = await readFiles(store, request);
  const weights = new Map<number, number>();
  let whole = 0;
  for (const clue of cluesOf(files)) {
    const { ids, total } = await findPatches(store, request.list, clue, CLUES.PATCHES);
    // A clue that no patch has counts half, so that a new diff is not taken for the few old lines in it.
    const weight = total === 0 ? Math.log(COMMON) / 2 : Math.max(0, Math.log(COMMON / total));
    const counted = clue.every((term) => term.type === 'text' && term.fields[0] === 'file')
      ? FILE_WEIGHT * weight
      : weight;
    whole += counted;
    for (const id of ids) weights.set(id, (weights.get(id) ?? 0) + counted);
  }
  const [sketch, names] = [sketchOf(files), files.map(({ path }) => baseName(path))];
  const places = await placeMails(db, [...weights.keys(), request.row?.id ?? 0]);
  const own = places.get(request.row?.id ?? 0)?.discussion;
  const scored = (await loadMails(db, 'id', weights.keys())).flatMap(({ row, facts: { seriesPart } }) => {
    const similarity = changeSimilarity(sketch, seriesPart?.sketch ?? []);
    const score = (weights.get(row.id) ?? 0) / (whole || 1) + similarity;
    const sharedFiles = countShared(names, seriesPart?.files.map(baseName) ?? []);
    const discussion = places.get(row.id)?.discussion ?? row.thread;
    return score >= MIN_SHARE && discussion !== own
      ? { row, discussion, score, similarity, sharedFiles }
      : [];
  });
  const ranked = sort(
    scored,
    ({ score }) => -score,
    ({ row }) => -row.date,
  );
  const best = rollups(
    ranked,
    ([first]) => first,
    ({ discussion }) => discussion,
  )
    .flatMap(([, first]) => first ?? [])
    .slice(0, request.limit);
  const found = best.map(({ row, discussion }) => ({ mail: row.id, discussion }));
  const items = (await readDiscussions(db, found, findersOf(EVERYTHING))).flatMap((item) => {
    const match = best.find(({ row }) => row.message_id === item.messageId);
    return match
      ? {
          ...item,
          similarity: Math.round(100 * match.similarity),
          sharedFiles: match.sharedFiles,
          state: match.row.state,
        }
      : [];
  });
  return { items };
}
