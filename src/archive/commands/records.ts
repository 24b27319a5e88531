import { loadCommands } from '../../store/contributors/commands.ts';
import type { Database } from '../../store/schema.ts';
import { LIFETIME_MS } from '../contributors/links.ts';
import { UNPROVEN } from '../phrases/authenticity.ts';

export const COMMAND_STATUSES = ['waiting', 'unconfirmed', 'done', 'refused'] as const;

export interface CommandRecord {
  command: string;
  /** The patch or cover that the mail answers. */
  target: string | null;
  status: (typeof COMMAND_STATUSES)[number];
  reason: string | null;
  action: number | null;
}

/** What became of the commands in a mail. */
export async function readCommandRecords(
  db: Database,
  messageId: string,
  now = Date.now(),
): Promise<CommandRecord[]> {
  return (await loadCommands(db, messageId)).map(
    ({ verb, argument, target, status, reason, action, created }) => ({
      command: `${verb} ${argument}`.trim(),
      target,
      action,
      ...(status === 'unconfirmed' && created + LIFETIME_MS.command <= now
        ? { status: 'refused', reason: `${UNPROVEN}, and they did not confirm it in time` }
        : { status: status === 'ready' ? 'waiting' : status, reason }),
    }),
  );
}
