import { setImmediate as nextTurn } from 'node:timers/promises';
import type { KyselyPlugin } from 'kysely';

const MAX_BUSY_MS = 50;

/** SQLite answers without leaving the microtask queue, so a long transaction would starve sockets and timers. */
export function pauseBetweenStatements(): KyselyPlugin {
  let pausedAt = performance.now();
  return {
    transformQuery: ({ node }) => node,
    async transformResult({ result }) {
      if (performance.now() - pausedAt > MAX_BUSY_MS) {
        await nextTurn();
        pausedAt = performance.now();
      }
      return result;
    },
  };
}
