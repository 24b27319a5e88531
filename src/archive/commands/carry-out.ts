// Turns a command into the action that a form would make.
import { STATES } from '../../query/tree.ts';
import { advanceCommand, loadCommands, type CommandRow } from '../../store/contributors/commands.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { loadPatchResults } from '../../store/tracking/checks.ts';
import { replaceSeries, withdrawSeries } from '../contributors/own-series.ts';
import { BadInput, Forbidden, NotFound, Unprocessable } from '../errors.ts';
import { requireMail } from '../read/mail.ts';
import type { Action } from '../tracking/action.ts';
import { requestRetest } from '../tracking/retests.ts';
import { triage } from '../tracking/triage.ts';
import { requireMaintainer } from './maintainers.ts';

const VERBS = ['withdraw', 'replaced-by', 'delegate', 'retest', ...STATES];

type Command = Pick<CommandRow, 'sender' | 'target' | 'verb' | 'argument'>;

/** Without `vet`, it is a dry run. */
async function perform(
  store: Store,
  command: Command,
  vet?: (action: Action) => Promise<void>,
): Promise<unknown> {
  const { sender: address, target, verb, argument } = command;
  if (!VERBS.includes(verb)) throw new BadInput(`expected one of ${VERBS.join(', ')}, got "${verb}"`);
  if (target === null) throw new BadInput('the mail answers no patch or series that the archive has');
  const dryRun = !vet;
  if (verb === 'withdraw') return withdrawSeries(store, target, { address, vet }, { note: argument, dryRun });
  if (!argument && (verb === 'replaced-by' || verb === 'delegate'))
    throw new BadInput(
      `expected ${verb === 'delegate' ? "a user's name" : 'a Message-ID or link'} after "${verb}"`,
    );
  if (verb === 'replaced-by') return replaceSeries(store, target, argument, { address, vet }, { dryRun });

  const row = await requireMail(store.read, target);
  const { targets, ...maintainer } = await requireMaintainer(store.read, address, row);
  const by = { ...maintainer, vet };
  if (verb === 'retest') {
    // Any other words, such as "please", would name a context that no CI system has.
    const checks = await loadPatchResults(store.read, [row.series ?? row.id]);
    const context = checks.some((check) => check.context === argument) ? argument : null;
    return requestRetest(store, target, { context }, by, { dryRun });
  }
  const change =
    verb === 'delegate'
      ? { delegate: argument === 'none' ? null : argument, note: 'By mail' }
      : {
          state: STATES.find((state) => state === verb),
          note: argument ? `By mail: ${argument}` : 'By mail',
        };
  const { items } = await triage(store, targets, { ...change, by }, { dryRun: true });
  if ('state' in change && !items.some(({ state }) => state === verb))
    throw new Unprocessable('the series has landed or is superseded, and keeps its state');
  return dryRun || triage(store, targets, { ...change, by });
}

async function refusalOf(work: Promise<unknown>): Promise<string | null> {
  try {
    await work;
    return null;
  } catch (error) {
    if ([BadInput, Forbidden, NotFound, Unprocessable].some((kind) => error instanceof kind))
      return (error as Error).message;
    throw error;
  }
}

/** Why a command would be refused even from a verified sender, or null. */
export const findRefusal = (store: Store, command: Command) => refusalOf(perform(store, command));

/** Carries out a mail's commands that are ready. Each is marked as done in its own action, and so is done once. */
export async function carryOutCommands(store: Store, messageId: string): Promise<void> {
  for (const command of await loadCommands(store.read, messageId)) {
    if (command.status !== 'ready') continue;
    const reason = await refusalOf(
      perform(store, command, async ({ db, id }) => {
        if (!(await advanceCommand(db, command, { status: 'done', action: id })))
          throw new Unprocessable('another process was quicker');
      }),
    );
    if (reason) await store.write((db) => advanceCommand(db, command, { status: 'refused', reason }));
  }
}
