// The entry point of each search thread, which has its own connection to the archive.
import { workerData } from 'piscina';
import { runRead, type ReadRequest } from '../src/http/reads.ts';
import { openStore, type StoreLocation } from '../src/store/open.ts';

const store = await openStore(workerData as StoreLocation);

export default (request: ReadRequest) => runRead(store, request);
