// Makes the commits that `git am` would, with git's plumbing, since `git am` itself needs a work tree.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { ReadDiff, Scratch } from '../apply.ts';
import type { Stack } from '../bases/branch.ts';
import { GitError } from '../process.ts';

/** With this committer, and the base's date, a series has the same ids on every host. */
const COMMITTER = { GIT_COMMITTER_NAME: 'patchtrail', GIT_COMMITTER_EMAIL: 'patchtrail@patchtrail.invalid' };
/** `git am` would take the time of day for a mail that has no date. */
const NO_DATE = '@0 +0000';
/** Unpacking would touch the file of each object that the linked repository has too. */
const FAST_IMPORT = ['-c', 'fastimport.unpackLimit=0', 'fast-import', '--quiet'];

/** The mode and id of each path. A path is quoted where it needs that, as fast-import wants it. */
async function listIndex(scratch: Scratch): Promise<Map<string, string>> {
  const lines = (await scratch.git(['ls-files', '--stage'])).matchAll(/^(\d+ \w+) 0\t(.*)$/gm);
  return new Map([...lines].map(([, entry = '', path = '']) => [path, entry]));
}

/** Gives a commit with the tree after each diff. The index need hold only the diffs' files, which write-tree cannot work with. */
async function writeTrees(scratch: Scratch, base: string, { diffs, paths }: Stack): Promise<string[]> {
  await scratch.start(base, diffs, paths);
  const script: string[] = [];
  let before = await listIndex(scratch);
  for (const [at, diff] of diffs.entries()) {
    const failure = await scratch.push([diff]);
    if (failure) throw new GitError(failure.message);
    const after = await listIndex(scratch);
    script.push(`commit refs/steps\nmark :${at + 1}\ncommitter <> 0 +0000\ndata 0\n`);
    if (at === 0) script.push(`from ${base}\n`);
    for (const path of before.keys()) if (!after.has(path)) script.push(`D ${path}\n`);
    for (const [path, entry] of after) if (before.get(path) !== entry) script.push(`M ${entry} ${path}\n`);
    script.push(`\nget-mark :${at + 1}\n`);
    before = after;
  }
  return (await scratch.git(FAST_IMPORT, { input: script })).trim().split('\n');
}

async function commitTree(scratch: Scratch, mail: ReadDiff['mail'], args: string[], committed: string) {
  if (!mail) throw new Error('expected a diff from an mbox');
  // Latin-1 keeps the bytes of a subject that is no UTF-8.
  const field = (name: string) =>
    Buffer.from(new RegExp(`(?:^|\\n)${name}: ([^\\n]*)`).exec(mail.fields)?.[1] ?? '', 'latin1');
  const input = [field('Subject'), '\n\n', await readFile(join(scratch.repository.path, mail.message))];
  const message = await scratch.run(['stripspace'], { input });
  const env = {
    ...COMMITTER,
    GIT_COMMITTER_DATE: committed,
    GIT_AUTHOR_NAME: field('Author').toString(),
    GIT_AUTHOR_EMAIL: field('Email').toString(),
    GIT_AUTHOR_DATE: field('Date').toString() || NO_DATE,
  };
  return (await scratch.git(['commit-tree', ...args], { input: [message], env })).trim();
}

/** Returns a commit for each diff of an mbox, or null if git refuses a mail's author or date, as `git am` would. */
export async function commitMails(scratch: Scratch, base: string, stack: Stack): Promise<string[] | null> {
  const [seconds] = (await scratch.git(['rev-list', '--no-walk', '--timestamp', base])).split(' ');
  const commits: string[] = [];
  try {
    for (const [at, step] of (await writeTrees(scratch, base, stack)).entries()) {
      const args = [`${step}^{tree}`, '-p', commits.at(-1) ?? base];
      commits.push(await commitTree(scratch, stack.diffs[at]?.mail, args, `@${seconds} +0000`));
    }
  } catch (error) {
    if (error instanceof GitError && /invalid date|ident name|name consists only/.test(error.message))
      return null;
    throw error;
  }
  return commits;
}
