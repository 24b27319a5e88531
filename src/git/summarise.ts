import { pathsAddedOrRemoved, readCommits, type Commit } from './commit.ts';
import { fingerprintCommit, type CommitFingerprint } from './fingerprint.ts';
import type { Repository } from './repository.ts';

/** What the archive keeps of a commit. Unlike the diff, it is small enough to pass between threads. */
export interface CommitSummary extends Pick<Commit, 'hash' | 'committed' | 'reverts' | 'title'> {
  fingerprint: CommitFingerprint;
  paths: string[];
}

/** Yields a summary of each commit, or only its hash if the repository lacks its objects. */
export async function* summariseCommits(
  repository: Repository,
  hashes: string[],
): AsyncGenerator<CommitSummary | string> {
  for await (const commit of readCommits(repository, hashes)) {
    if (typeof commit === 'string') {
      yield commit;
      continue;
    }
    const { hash, committed, reverts, title } = commit;
    const [fingerprint, paths] = [fingerprintCommit(commit), pathsAddedOrRemoved(commit)];
    yield { hash, committed, reverts, title, fingerprint, paths };
  }
}

export type CommitSummariser = typeof summariseCommits;
