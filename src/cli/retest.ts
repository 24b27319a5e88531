import { requestRetest } from '../archive/tracking/retests.ts';
import { printJson, printLines } from '../terminal/terminal.ts';
import { withExistingStore } from './with-store.ts';

export default async function retest(
  messageId: string,
  options: { context?: string; by: string; json?: boolean },
): Promise<void> {
  const request = await withExistingStore((store) => requestRetest(store, messageId, options, options.by));
  if (options.json) return printJson(request);
  await printLines(
    `Asked for a retest of ${request.context ?? 'every context'} on <${request.messageIds[0]}>.`,
  );
}
