import { readStoreLocation } from '../settings/settings.ts';
import type { Store } from '../store/dialect/dialect.ts';
import { openStore } from '../store/open.ts';
import type { Database } from '../store/schema.ts';

export async function withStore<Result>(work: (store: Store) => Promise<Result>): Promise<Result> {
  const store = await openStore(readStoreLocation(process.env));
  try {
    return await work(store);
  } finally {
    await store.close();
  }
}

/** For a command that is one transaction. */
export function withWriter<Result>(work: (db: Database) => Promise<Result>): Promise<Result> {
  return withStore((store) => store.write(work));
}
