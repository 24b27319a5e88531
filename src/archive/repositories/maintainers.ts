import { parseMaintainers } from '../../git/maintainers.ts';
import type { Repository } from '../../git/repository.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { replaceMaintainers } from '../../store/reviewers/maintainers.ts';
import { findRepository } from './repositories.ts';
import { readTopFile } from './top-file.ts';

/** Stores who maintains what in a linked repository, by its MAINTAINERS file at `tip`. */
export async function syncMaintainers(store: Store, id: number, repository: Repository, tip: string) {
  const text = await readTopFile(repository, tip, 'MAINTAINERS');
  if (text === null) return;
  const sections = parseMaintainers(text);
  await store.write(async (db) => {
    await findRepository(db, id);
    await replaceMaintainers(db, id, sections);
  });
}
