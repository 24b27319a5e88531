import { isDeepStrictEqual } from 'node:util';
import { GitError } from '../../git/process.ts';
import type { Repository } from '../../git/repository.ts';
import { parseMailmap } from '../../mail/mailmap.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { loadAliasPairs, type AliasPair } from '../../store/index/aliases.ts';
import { finishThreads } from '../index/catch-up.ts';
import { inTransaction } from '../transaction.ts';
import { FROM_SETTINGS, replaceAliases } from '../people/aliases.ts';

const MAX_MAILMAP_BYTES = 4 * 1024 * 1024;

/** Does what `replaceAliases` does, but takes the write lock only if the pairs differ from the stored ones. */
export async function updateAliases(store: Store, repository: number, pairs: AliasPair[]): Promise<void> {
  const asSet = (all: AliasPair[]) => new Set(all.map((pair) => pair.join(' ')));
  if (!isDeepStrictEqual(asSet(pairs), asSet(await loadAliasPairs(store.read, repository))))
    await inTransaction(store, ({ db }) => replaceAliases(db, repository, pairs));
}

/** Returns an empty text if there is no such file, and null if a partial clone lacks what would tell. */
async function readMailmapAt(repository: Repository, tip: string): Promise<string | null> {
  try {
    let text = '';
    for await (const { content } of repository.readObjects([`${tip}:.mailmap`], MAX_MAILMAP_BYTES))
      text = content?.toString() ?? '';
    return text;
  } catch (error) {
    if (error instanceof GitError) return null;
    throw error;
  }
}

/** Takes a linked repository's aliases from its `.mailmap` at `tip`, and applies them to the stored mail. */
export async function syncMailmap(
  store: Store,
  id: number,
  repository: Repository,
  tip: string,
  signal?: AbortSignal,
): Promise<void> {
  const text = await readMailmapAt(repository, tip);
  if (text !== null) await updateAliases(store, id, parseMailmap(text));
  await finishThreads(store, signal);
}

/** Takes the aliases that the settings give, and applies them to the stored mail. */
export async function applyAliasSetting(store: Store, pairs: [string, string][]): Promise<void> {
  await updateAliases(store, FROM_SETTINGS, pairs);
  await finishThreads(store);
}
