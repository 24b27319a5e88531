import type { Logger } from 'pino';
import { purgeEpochs, updateEpochs } from '../src/archive/epochs/folders.ts';
import { listClonable, type Audience } from '../src/archive/epochs/serve.ts';
import type { Store } from '../src/store/dialect/dialect.ts';

/** A mirror's request brings the epochs up to date too, so this only keeps that quick, and purged mail off the disk. */
const INTERVAL_MS = 60_000;

/** This is no job, since each host that serves has repositories of its own. Returns the way to stop it. */
export function startEpochUpkeep(store: Store, audience: Audience, log: Logger): () => Promise<void> {
  let timer: NodeJS.Timeout | undefined;
  let isStopped = false;
  function warn(error: unknown, list?: string): void {
    // A stop does not wait for a long epoch, which then fails for want of the database.
    if (!isStopped) log.warn({ err: error, list }, 'cannot update the epochs');
  }
  async function keepUp(): Promise<void> {
    try {
      for (const { name } of await listClonable(store, audience))
        await updateEpochs(store, name).catch((error: unknown) => warn(error, name));
      await purgeEpochs(store, audience);
    } catch (error) {
      warn(error);
    }
    if (!isStopped) timer = setTimeout(() => void keepUp(), INTERVAL_MS);
  }
  void keepUp();
  return async () => {
    isStopped = true;
    clearTimeout(timer);
  };
}
