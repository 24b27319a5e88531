import { GitError } from '../../git/process.ts';
import type { Repository } from '../../git/repository.ts';

const MAX_BYTES = 4 * 1024 * 1024;

/** Returns an empty text if there is no such file, and null if a partial clone lacks what would tell. */
export async function readTopFile(repository: Repository, tip: string, name: string): Promise<string | null> {
  try {
    let text = '';
    for await (const { content } of repository.readObjects([`${tip}:${name}`], MAX_BYTES))
      text = content?.toString() ?? '';
    return text;
  } catch (error) {
    if (error instanceof GitError) return null;
    throw error;
  }
}
