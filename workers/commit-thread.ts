// Reads a long history in a second thread, while the first one matches patches and stores commits.
import { on } from 'node:events';
import { Worker } from 'node:worker_threads';
import { GitError } from '../src/git/process.ts';
import { summariseCommits, type CommitSummariser } from '../src/git/summarise.ts';
import type { Report, Task } from './commit-reader.ts';

/** For fewer commits, starting a thread costs more than it saves. */
const MIN_COMMITS = 500;

export const summariseInThread: CommitSummariser = async function* (repository, hashes) {
  if (hashes.length < MIN_COMMITS) return yield* summariseCommits(repository, hashes);
  const workerData: Task = { path: repository.path, hashes };
  const thread = new Worker(new URL('commit-reader.js', import.meta.url), { workerData });
  try {
    for await (const [report] of on(thread, 'message') as AsyncIterable<[Report]>) {
      if ('gitError' in report) throw new GitError(report.gitError);
      yield* report.batch;
      if (report.isLast) return;
      thread.postMessage('taken');
    }
  } finally {
    await thread.terminate();
  }
};
