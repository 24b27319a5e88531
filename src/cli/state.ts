import { BadInput } from '../archive/errors.ts';
import { requireMail } from '../archive/read/mail.ts';
import { readDecisions } from '../archive/tracking/decisions.ts';
import { requireTracked } from '../archive/tracking/targets.ts';
import type { State } from '../query/tree.ts';
import { printJson, printLines, table } from '../terminal/terminal.ts';
import { runTriage, type TriageOptions } from './triage.ts';
import { withExistingStore } from './with-store.ts';

type StateOptions = TriageOptions & { to?: State | 'auto' };

async function showState(messageId: string, { json }: StateOptions): Promise<void> {
  await withExistingStore(async ({ read: db }) => {
    const row = await requireMail(db, messageId);
    requireTracked(row);
    const history = await readDecisions(db, row);
    if (json) return printJson({ state: row.state, history });
    await printLines(
      row.state ?? '',
      ...table(
        history.map(({ date, by, state, note, isUndone }) => [
          ` ${date}`,
          by,
          `${state ?? 'auto'}${isUndone ? ' (undone)' : ''}`,
          note?.replace(/\s+/g, ' ') ?? '',
        ]),
      ),
    );
  });
}

export default async function state(
  messageId: string | undefined,
  typedState: State | 'auto' | undefined,
  options: StateOptions,
): Promise<void> {
  if (typedState && options.to) throw new BadInput('expected the state once, got both an argument and --to');
  const newState = typedState ?? options.to;
  if (newState) return runTriage(messageId, { state: newState }, options);
  if (options.query !== undefined) throw new BadInput('--query needs a state to set; give it with --to');
  if (messageId === undefined) throw new BadInput('expected a Message-ID, or --query with --to');
  if (options.note !== undefined || options.series || options.dryRun)
    throw new BadInput('--note and --series need a state to set, and so does --dry-run');
  return showState(messageId, options);
}
