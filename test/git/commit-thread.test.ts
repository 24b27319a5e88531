import { renameSync } from 'node:fs';
import { join } from 'node:path';
// The thread starts the file beside it, so all of these are taken from the build.
import { GitError } from '../../dist/src/git/process.js';
import { Repository } from '../../dist/src/git/repository.js';
import { summariseCommits } from '../../dist/src/git/summarise.js';
import { summariseInThread } from '../../dist/workers/commit-thread.js';
import { useProject } from '../support/landing.ts';

const project = useProject();

async function asJson(summaries) {
  const lines = [];
  for await (const summary of summaries) lines.push(JSON.stringify(summary));
  return lines;
}

test('a second thread gives the same summaries, and the same kind of error', async () => {
  const repository = new Repository(project.repo.folder);
  const two = [await repository.resolve('HEAD'), project.repo.commit('Add a file', { 'a.c': 'int a;\n' })];
  const hashes = Array.from({ length: 601 }, (_, at) => two[at % 2]);
  const summaries = await asJson(summariseInThread(repository, hashes));
  expect(summaries).toHaveLength(601);
  expect(summaries).toEqual(await asJson(summariseCommits(repository, hashes)));

  renameSync(project.repo.folder, join(project.folder, 'moved'));
  await expect(asJson(summariseInThread(repository, hashes))).rejects.toThrow(GitError);
});
