import { readStoreLocation } from '../settings/settings.ts';
import type { Store } from '../store/dialect/dialect.ts';
import { openStore } from '../store/open.ts';

export async function withStore(work: (store: Store) => Promise<void>): Promise<void> {
  const store = await openStore(readStoreLocation(process.env));
  try {
    await work(store);
  } finally {
    await store.close();
  }
}
