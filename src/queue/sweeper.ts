/** Runs a sweep at an interval and on demand, never two at once, and never misses a demand. */
export function startSweeper(
  sweep: () => Promise<void>,
  intervalMs: number,
  onError: (error: unknown) => void,
) {
  let running: Promise<void> | null = null;
  let isWanted = false;
  let isStopped = false;

  async function sweepWhileWanted(): Promise<void> {
    while (isWanted && !isStopped) {
      isWanted = false;
      // SQLite answers without leaving the microtask queue, which would starve signals and sockets.
      await new Promise((resolve) => setImmediate(resolve));
      await sweep().catch(onError);
    }
    running = null;
  }

  function wake(): void {
    isWanted = true;
    if (!isStopped) running ??= sweepWhileWanted();
  }

  const timer = setInterval(wake, intervalMs);
  wake();
  return {
    wake,
    async stop(): Promise<void> {
      isStopped = true;
      clearInterval(timer);
      await running;
    },
  };
}
