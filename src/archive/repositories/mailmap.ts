import { isDeepStrictEqual } from 'node:util';
import type { Repository } from '../../git/repository.ts';
import { parseMailmap } from '../../mail/mailmap.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { loadAliasPairs, type AliasPair } from '../../store/index/aliases.ts';
import { finishThreads } from '../index/catch-up.ts';
import { inTransaction } from '../transaction.ts';
import { FROM_SETTINGS, replaceAliases } from '../people/aliases.ts';
import { readTopFile } from './top-file.ts';

/** Does what `replaceAliases` does, but takes the write lock only if the pairs differ from the stored ones. */
export async function updateAliases(store: Store, repository: number, pairs: AliasPair[]): Promise<void> {
  const asSet = (all: AliasPair[]) => new Set(all.map((pair) => pair.join(' ')));
  if (!isDeepStrictEqual(asSet(pairs), asSet(await loadAliasPairs(store.read, repository))))
    await inTransaction(store, ({ db }) => replaceAliases(db, repository, pairs));
}

/** Takes a linked repository's aliases from its `.mailmap` at `tip`, and applies them to the stored mail. */
export async function syncMailmap(
  store: Store,
  id: number,
  repository: Repository,
  tip: string,
  signal?: AbortSignal,
): Promise<void> {
  const text = await readTopFile(repository, tip, '.mailmap');
  if (text !== null) await updateAliases(store, id, parseMailmap(text));
  await finishThreads(store, signal);
}

/** Takes the aliases that the settings give, and applies them to the stored mail. */
export async function applyAliasSetting(store: Store, pairs: [string, string][]): Promise<void> {
  await updateAliases(store, FROM_SETTINGS, pairs);
  await finishThreads(store);
}
