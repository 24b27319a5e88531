// The entry point of each search thread, which has its own connection to the archive.
import { workerData } from 'piscina';
import { runRead, type ReadRequest } from '../src/http/reads.ts';
import type { Store } from '../src/store/dialect/dialect.ts';
import { openStore, type StoreLocation } from '../src/store/open.ts';

let store: Promise<Store> | undefined;

/** A thread may start while the database is down, and must then try again. */
function open(): Promise<Store> {
  return openStore(workerData as StoreLocation).catch((error: unknown) => {
    store = undefined;
    throw error;
  });
}

export default (request: ReadRequest & { abandoned?: Int32Array }) =>
  request.abandoned && Atomics.load(request.abandoned, 0) ? undefined : runRead((store ??= open()), request);
