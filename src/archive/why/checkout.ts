import { existsSync, realpathSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { extent, group } from 'd3-array';
import type { TracedLine } from '../../git/blame/trace.ts';
import { Repository } from '../../git/repository.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { BadInput, NotFound } from '../errors.ts';
import { askLinked, readCommitIn, traceIn, type Findings, type Question } from './locate.ts';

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
  // The linked branch may have another file of this name, which is not the one that was meant.
  if (!trace) throw new NotFound(`git does not track a file ${location.path} in this checkout`);
  return { ...trace, location, mayQuote: true };
}

/** Asks about lines of one file as their commit had them, for a repository whose branch is at another commit. */
export function questionAbout(lines: TracedLine[]): Pick<Question, 'commit' | 'location'> {
  const [first = 0, last = 0] = extent(lines, ({ line }) => line);
  return { commit: lines[0]?.commit ?? undefined, location: { path: lines[0]?.path ?? '', first, last } };
}

/** Asks the checkout that holds `folder`, and the linked repository for what that lacks, as a shallow clone does. */
export async function askCheckoutFirst(
  store: Store,
  folder: string | undefined,
  question: Question,
): Promise<Findings> {
  const findings = folder && (await askCheckout(folder, question));
  if (!findings) return askLinked(store, question);
  const cutOff = findings.lines.filter(({ isCutOff }) => isCutOff);
  for (const same of group(cutOff, ({ commit, path }) => `${commit} ${path}`).values()) {
    const rest = await askLinked(store, { ...question, ...questionAbout(same) }).catch((error: unknown) => {
      if (error instanceof NotFound || error instanceof BadInput) return undefined;
      throw error;
    });
    for (const [hash, commit] of rest?.commits ?? []) findings.commits.set(hash, commit);
    for (const line of same) {
      const earlier = rest?.lines.find(({ asked }) => asked === line.line);
      if (earlier)
        Object.assign(line, earlier, {
          asked: line.asked,
          text: line.text,
          passed: [...line.passed, ...earlier.passed],
        });
    }
  }
  return findings;
}
