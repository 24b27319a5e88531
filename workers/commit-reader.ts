// The thread that commit-thread.ts starts.
import { on } from 'node:events';
import { parentPort, workerData, type MessagePort } from 'node:worker_threads';
import { GitError } from '../src/git/process.ts';
import { Repository } from '../src/git/repository.ts';
import { summariseCommits, type CommitSummary } from '../src/git/summarise.ts';

const COMMITS_PER_BATCH = 250;
/** This bounds the memory: a summary takes a few kilobytes. */
const MAX_BATCHES_AHEAD = 60;

export interface Task {
  path: string;
  hashes: string[];
}

/** An error loses its class on the way between threads, so a `GitError` is sent as its message. */
export type Report = { batch: (CommitSummary | string)[]; isLast: boolean } | { gitError: string };

async function sendSummaries(port: MessagePort, { path, hashes }: Task): Promise<void> {
  const send = (report: Report) => port.postMessage(report);
  const taken = on(port, 'message');
  let batch: (CommitSummary | string)[] = [];
  let sent = 0;
  try {
    for await (const summary of summariseCommits(new Repository(path), hashes)) {
      if (batch.push(summary) < COMMITS_PER_BATCH) continue;
      if (++sent > MAX_BATCHES_AHEAD) await taken.next();
      send({ batch, isLast: false });
      batch = [];
    }
    send({ batch, isLast: true });
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    send({ gitError: error.message });
  }
}

if (parentPort) await sendSummaries(parentPort, workerData as Task);
