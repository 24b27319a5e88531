// The entry point of each process that answers reads. It has its own connection to the archive.
import { runRead, type ReadRequest } from '../src/http/reads.ts';
import { loadPlugins, openArchive } from '../src/plugins.ts';
import type { Store } from '../src/store/dialect/dialect.ts';
import type { StoreLocation } from '../src/store/open.ts';
import { serveTasks } from './processes/serve.ts';

export interface ReadTask {
  /** It comes with each task, since a password among the process's arguments would show in `ps`. */
  location: StoreLocation;
  request: ReadRequest;
}

let store: Promise<Store> | undefined;

/** A process may start while the database is down, and must then try again. */
function open(location: StoreLocation): Promise<Store> {
  return openArchive(location).catch((error: unknown) => {
    store = undefined;
    throw error;
  });
}

await loadPlugins('reads');
serveTasks(({ location, request }: ReadTask) => runRead((store ??= open(location)), request));
