import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { GitError, runGit } from '../process.ts';
import { withTemporaryFolder, writeBareRepository } from '../temporary.ts';
import type { LocatedFile } from './locate.ts';
import { Unrepairable } from './model.ts';

function checkPath(path: string): void {
  if (path.includes('\0') || path.split(/[/\\]/).some((part) => /^(?:|\.|\.\.|\.git)$/i.test(part)))
    throw new Unrepairable(`expected a path inside the repository, got "${path}"`);
}

/** Has git check the diff against the files, in a scratch folder. */
export async function verify(diff: Buffer, files: LocatedFile[], objectFormat: string): Promise<void> {
  for (const { path, oldPath } of files) for (const each of [path, oldPath ?? path]) checkPath(each);
  await withTemporaryFolder(async (scratch) => {
    // git checks a binary patch against the ids of its blobs.
    await writeBareRepository(join(scratch, '.git'), objectFormat);
    for (const { oldPath, content } of files) {
      if (oldPath === null) continue;
      await mkdir(dirname(join(scratch, oldPath)), { recursive: true });
      await writeFile(join(scratch, oldPath), content);
    }
    await runGit(scratch, ['--git-dir=.git', 'apply', '--check', '--whitespace=nowarn', '-'], {
      input: [diff],
    }).catch((error: unknown) => {
      throw error instanceof GitError ? new Unrepairable(`git refuses the result: ${error.message}`) : error;
    });
  });
}
