import { undo } from '../archive/tracking/history.ts';
import { printItems } from '../terminal/listing.ts';
import { warn } from '../terminal/terminal.ts';
import { withReindexing } from './with-reindexing.ts';

export default async function undoAction(
  action: number,
  options: { by: string; json?: boolean },
): Promise<void> {
  const { items, left } = await withReindexing((store) => undo(store, action, options.by));
  await printItems(items, options, '', (mail) => ({
    STATE: mail.state,
    DELEGATE: mail.delegate ?? 'none',
    'MESSAGE-ID': mail.messageId,
  }));
  for (const { messageId, by, text, action: later } of left)
    warn(`left <${messageId}> as it is, because ${by} ${text} later, in action ${later}`);
}
