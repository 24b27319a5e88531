// Why is this code as it is? From a line or a commit to the discussion behind it.
import { groups, sort } from 'd3-array';
import type { Source } from '../../git/blame/source.ts';
import type { TracedLine } from '../../git/blame/trace.ts';
import type { Commit } from '../../git/commit.ts';
import { identityOf, type Person } from '../../mail/person.ts';
import { baseName } from '../../patch/diff/paths.ts';
import { rowsOf } from '../../patch/diff/rows.ts';
import { comparablePart, followLines } from '../../patch/interdiff.ts';
import type { Location } from '../../query/location.ts';
import type { State } from '../../query/tree.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { findByMessageIds } from '../../store/index/messages.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { NotFound, Unprocessable } from '../errors.ts';
import {
  loadDiscussionOf,
  readDiscussionText,
  type DiscussionText,
  type TextOptions,
} from '../read/discussion-text.ts';
import { readRemarksOnLines } from '../read/line-remarks.ts';
import { readAnalysis } from '../read/mail.ts';
import { readReviewers } from '../read/reviewers.ts';
import type { SeriesRemark } from '../read/series-remarks.ts';
import type { FixedByEntry } from '../references/fixed-by.ts';
import { readFixesOfCommit } from '../references/fixes.ts';
import { readEdits } from '../repositories/edits.ts';
import { guessPatches } from './guess.ts';
import { askLinked, type Findings, type Question } from './locate.ts';
import type { Lead } from './lookalikes.ts';
import { findNamingPatches } from './named-by.ts';
import { readOrigin, type Origin } from './origin.ts';

interface Brief {
  commit: string;
  title: string;
  messageId: string | null;
}

export interface Why extends Brief, Pick<Origin, 'author' | 'date' | 'revertedBy'> {
  evidence: NonNullable<Origin['match']>['evidence'] | null;
  similarity: number | null;
  /** The commit's message, if no mail gives it and the repository may be quoted. */
  message: string | null;
  /** What was asked about. `text` is null unless the repository may be quoted. */
  location: (Location & { text: string[] | null }) | null;
  /** The asked lines that this commit wrote. */
  lines: number[];
  /** The later commits that only moved or reformatted them, newest first. */
  passed: (Brief & { how: Source['how'] })[];
  /** The commits that wrote the other lines of a range. */
  others: (Brief & { lines: number[] })[];
  revisions: { messageId: string; version: number; date: string | null; state: State | null }[];
  reviewers: (Person & { key: string })[];
  remarks: SeriesRemark[];
  /** How the commit differs from the patch. It is empty if it does not, and null if that is not known. */
  edits: string | null;
  fixedBy: FixedByEntry[];
  /** The other patches whose message names the commit, oldest first. */
  namedBy: Lead[];
  guesses: Lead[];
  discussion: DiscussionText;
}

/** The maintainer may have rewritten a whole patch. */
const MAX_EDITS_LENGTH = 4000;

/** The maintainer may have moved or changed lines, so the commit's diff is aligned with the patch's. */
async function readRemarks(db: Database, patch: MessageRow, commit: Commit | undefined, lines: TracedLine[]) {
  const committed = commit?.files.find(({ path }) => path === lines[0]?.path);
  const files = committed ? ((await readAnalysis(db, patch.id)).patch?.files ?? []) : [];
  const mailed =
    files.find(({ path }) => path === committed?.path) ??
    files.find(({ path }) => baseName(path) === baseName(committed?.path ?? ''));
  if (!committed || !mailed || patch.series === null) return [];
  const places = followLines(comparablePart(committed), comparablePart(mailed));
  const wanted = new Set(lines.flatMap(({ path, line }) => (path === committed.path ? line : [])));
  const rows = rowsOf(mailed);
  const numbers = rowsOf(committed).flatMap(({ newLine }, at) =>
    newLine !== null && wanted.has(newLine)
      ? (places[at] ?? []).flatMap((row) => rows[row]?.newLine ?? [])
      : [],
  );
  if (numbers.length === 0) return [];
  return (
    await readRemarksOnLines(db, patch, {
      path: mailed.path,
      first: Math.min(...numbers),
      last: Math.max(...numbers),
    })
  ).items;
}

async function readAllReviewers(db: Database, patch: MessageRow | undefined, commit: Commit | undefined) {
  const all = [...(commit?.reviews ?? []), ...(patch ? await readReviewers(db, [patch]) : [])];
  return groups(all, (each) => `${each.key} ${identityOf(each)}`).flatMap(([, [first]]) =>
    first ? { key: first.key, name: first.name, email: first.email } : [],
  );
}

/** The lines by the commit that wrote them. The one with most words comes first, since a brace says little. */
export function byCommit({ lines, location }: Findings) {
  const traced = lines.filter(({ isCutOff }) => !isCutOff);
  const parts = groups(traced, ({ commit }) => commit).flatMap(([commit, own]) =>
    commit ? { commit, own } : [],
  );
  if (parts.length === 0 && traced.length < lines.length)
    throw new Unprocessable(
      'the repository is a shallow clone that ends before this was written; "git fetch --unshallow" gets the rest',
    );
  if (location && parts.length === 0)
    throw new NotFound(`${location.path} has changes there that are not committed`);
  return sort(parts, ({ own }) => -own.filter(({ text }) => /\w/.test(text)).length);
}

export async function explain(
  store: Store,
  findings: Findings,
  options: TextOptions & { list?: string },
): Promise<Why> {
  const db = store.read;
  const { commits, location, mayQuote } = findings;
  const [main, ...others] = byCommit(findings);
  const hash = main?.commit ?? findings.commit ?? '';
  const originOf = (id: string) => readOrigin(store, options.list, id, commits.get(id));
  const briefOf = async (id: string): Promise<Brief> => {
    const { commit, title, patch } = await originOf(id);
    return { commit, title, messageId: patch?.messageId ?? null };
  };
  const { patch, match, revisions, ...origin } = await originOf(hash);
  const [commit, own] = [commits.get(hash), main?.own ?? []];
  const rows = await findByMessageIds(
    db,
    revisions.map(({ messageId }) => messageId),
  );
  const row = rows.find(({ message_id }) => message_id === patch?.messageId);
  const passed = new Map(own.flatMap((line) => line.passed).map((each) => [each.commit, each.how]));
  const place = own[0] && { path: own[0].path, lines: own.map(({ line }) => line) };
  const edits = (row && (await readEdits(db, row, mayQuote)).get(hash)) ?? null;
  const fixedBy = await readFixesOfCommit(db, hash, row);
  const listed = [origin, ...fixedBy].map(({ title }) => title ?? '');
  return {
    ...origin,
    messageId: patch?.messageId ?? null,
    evidence: match?.evidence ?? null,
    similarity: match?.similarity ?? null,
    message: (!patch && mayQuote && commit?.message.join('\n').trim()) || null,
    location: location && {
      ...location,
      last: findings.lines.at(-1)?.asked ?? location.last,
      text: mayQuote ? findings.lines.map(({ text }) => text) : null,
    },
    lines: own.map(({ asked }) => asked),
    passed: await Promise.all([...passed].map(async ([id, how]) => ({ ...(await briefOf(id)), how }))),
    others: await Promise.all(
      others.map(async (part) => ({
        ...(await briefOf(part.commit)),
        lines: part.own.map(({ asked }) => asked),
      })),
    ),
    revisions: revisions.map(({ messageId, series, date, state }) => ({
      messageId,
      version: series?.version ?? 1,
      date,
      state,
    })),
    reviewers: await readAllReviewers(db, row, commit),
    remarks: row ? await readRemarks(db, row, commit, own) : [],
    edits:
      edits && edits.length > MAX_EDITS_LENGTH
        ? `${edits.slice(0, edits.lastIndexOf('\n', MAX_EDITS_LENGTH))}\n… the patch's page has the rest`
        : edits,
    fixedBy,
    namedBy: await findNamingPatches(store, options.list, hash, listed),
    guesses: !patch && commit ? await guessPatches(store, options.list, commit, place) : [],
    discussion: await readDiscussionText(db, await loadDiscussionOf(db, rows), options),
  };
}

export async function readWhy(store: Store, request: Question & TextOptions): Promise<Why> {
  return explain(store, await askLinked(store, request), request);
}
