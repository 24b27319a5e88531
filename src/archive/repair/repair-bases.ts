// The commits that a repair is tried against.
import { GitError } from '../../git/process.ts';
import { Ambiguous, Unrepairable } from '../../git/repair/model.ts';
import type { Repository } from '../../git/repository.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { loadLists } from '../../store/index/messages.ts';
import { loadCommits } from '../../store/landing/commits.ts';
import { loadMatches } from '../../store/landing/matches.ts';
import type { RepositoryRow } from '../../store/landing/repositories.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { BadInput, Unprocessable } from '../errors.ts';
import { openLinked } from '../landing/mirrors.ts';
import { parseFingerprint } from '../parse/parse-fingerprint.ts';
import { shortCommitId } from '../phrases/commit.ts';
import { BASE_DESCRIPTIONS } from '../read/landing-phrases.ts';
import { findLinks } from '../repositories/repositories.ts';

export interface RepairRequest {
  row: MessageRow;
  base?: string;
  /** Takes `base` only from a linked branch. A repair tells of its base's paths and blobs. */
  isLinkedOnly?: boolean;
  directory?: string;
}

export type BaseSource = keyof typeof BASE_DESCRIPTIONS;

export interface CandidateBase {
  repository: Repository;
  repositoryId: number;
  commit: string;
  source: BaseSource;
}

const listsOf = async (db: Database, row: MessageRow) =>
  (await loadLists(db, [row.id])).map(({ list }) => list);

async function loadLanding(db: Database, row: MessageRow, repositoryId: number) {
  const match = (await loadMatches(db, 'message', [row.id])).find(
    ({ repository }) => repository === repositoryId,
  );
  return match && (await loadCommits(db, [match.commit_id]))[0];
}

/** What is known of where a patch's files are, from its user and from the commit that it landed as. */
export async function pathHints(
  db: Database,
  { row, directory }: RepairRequest,
  { repositoryId }: CandidateBase,
) {
  const fingerprint = (await loadLanding(db, row, repositoryId))?.fingerprint;
  return {
    knownPaths: fingerprint ? parseFingerprint(fingerprint).files : [],
    directory: directory?.replace(/^\.(?:\/|$)|\/+$/g, ''),
  };
}

async function candidatesIn(
  store: Store,
  linked: RepositoryRow,
  { row, base, isLinkedOnly }: RepairRequest,
): Promise<CandidateBase[]> {
  const { repository, ref } = openLinked(store, linked);
  const landed = await loadLanding(store.read, row, linked.id);
  const tip = await repository.resolveBranchFirst(ref);
  const given = base === undefined ? null : await repository.resolveBranchFirst(base);
  const isAllowed = !isLinkedOnly || (given && tip && (await repository.isInHistory(given, tip)));
  const commits: [BaseSource, string | null | undefined][] = [
    ['given', isAllowed ? given : null],
    ['landing', landed && (await repository.resolve(`${landed.hash}^`))],
    ['date', tip && row.date !== 0 ? await repository.commitBefore(tip, new Date(row.date)) : null],
    ['tip', row.date === 0 ? tip : null],
  ];
  return commits.flatMap(([source, commit]) =>
    commit ? { repository, repositoryId: linked.id, commit, source } : [],
  );
}

async function findCandidates(store: Store, request: RepairRequest): Promise<CandidateBase[]> {
  const db = store.read;
  const lists = await listsOf(db, request.row);
  const linked = await findLinks(db, lists);
  if (linked.length === 0)
    throw new Unrepairable(
      `no repository is linked to ${lists.join(' or ')}; the operator can add one with "repo add"`,
    );
  const found = await Promise.allSettled(linked.map((each) => candidatesIn(store, each, request)));
  const candidates = found.flatMap((each) => (each.status === 'fulfilled' ? each.value : []));
  const failure = found.find((each) => each.status === 'rejected');
  if (failure && (candidates.length === 0 || !(failure.reason instanceof GitError))) throw failure.reason;
  const given = candidates.filter(({ source }) => source === 'given');
  if (request.base !== undefined && given.length === 0)
    throw new BadInput(`no linked repository has the commit "${request.base}"`);
  if (candidates.length === 0)
    throw new Unrepairable('the mail is older than the repository; name a commit with --base');
  return [...given, ...candidates.filter((each) => !given.includes(each))];
}

/** Returns the result for the first base that fits, or throws `Unprocessable` with the reason for each. */
export async function onFirstBase<Result>(
  store: Store,
  request: RepairRequest,
  subject: string,
  attempt: (candidate: CandidateBase) => Promise<Result>,
): Promise<Result> {
  const refusals: string[] = [];
  try {
    for (const candidate of await findCandidates(store, request)) {
      try {
        return await attempt(candidate);
      } catch (error) {
        if (!(error instanceof Unrepairable)) throw error;
        const { commit, source } = candidate;
        refusals.push(`at ${shortCommitId(commit)} (${BASE_DESCRIPTIONS[source]}), ${error.message}`);
        // If the diff fits several places here, a fit in another tree would not show which one was meant.
        if (error instanceof Ambiguous) break;
      }
    }
    throw new Unrepairable(refusals.join('; '));
  } catch (error) {
    throw asRefusal(subject, error);
  }
}

/** Turns the reason why there is no repair into an error for the user. Any other error stays as it is. */
export function asRefusal(subject: string, error: unknown): unknown {
  if (!(error instanceof Unrepairable || error instanceof GitError)) return error;
  // git's own message would reveal paths on the server.
  const reason =
    error instanceof GitError
      ? 'its repository cannot be read here; "patchtrail repo sync" says why'
      : error.message;
  return new Unprocessable(`cannot repair ${subject}: ${reason}`, { cause: error });
}
