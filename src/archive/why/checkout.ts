import { existsSync, realpathSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { Repository } from '../../git/repository.ts';
import { readCommitIn, traceIn, type Findings, type Question } from './locate.ts';

function findTop(folder: string): string | undefined {
  if (existsSync(join(folder, '.git'))) return folder;
  return dirname(folder) === folder ? undefined : findTop(dirname(folder));
}

/** Asks the git checkout that holds `folder`. Returns undefined if there is none, or if it lacks the file or commit. */
export async function askCheckout(
  folder: string,
  { commit: name, location: asked }: Question,
): Promise<Findings | undefined> {
  if (!asked) {
    const top = findTop(folder);
    const repository = top ? new Repository(top) : undefined;
    const commit = name && (await repository?.resolve(name));
    if (!repository || !commit) return undefined;
    return {
      lines: [],
      commits: await readCommitIn(repository, commit),
      commit,
      location: null,
      mayQuote: true,
    };
  }
  const typed = [folder, findTop(folder) ?? folder].map((from) => resolve(from, asked.path)).find(existsSync);
  const file = typed && realpathSync(typed);
  const top = file && findTop(dirname(file));
  if (!top) return undefined;
  const location = { ...asked, path: relative(top, file) };
  const trace = await traceIn(new Repository(top), null, location);
  return trace && { ...trace, location, mayQuote: true };
}
