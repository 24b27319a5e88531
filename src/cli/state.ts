import { BadInput } from '../archive/errors.ts';
import { requireMail } from '../archive/read/mail.ts';
import { requireTracked } from '../archive/tracking/annotate.ts';
import { readDecisions, setState } from '../archive/tracking/decisions.ts';
import type { State } from '../query/tree.ts';
import { printItems } from './listing.ts';
import { printJson, printLines, table } from './terminal.ts';
import { withExistingStore } from './with-store.ts';

interface StateOptions {
  series?: boolean;
  note?: string;
  by: string;
  json?: boolean;
}

async function showState(messageId: string, { json }: StateOptions): Promise<void> {
  await withExistingStore(async ({ read: db }) => {
    const row = await requireMail(db, messageId);
    requireTracked(row);
    const history = await readDecisions(db, row);
    if (json) return printJson({ state: row.state, history });
    await printLines(
      row.state ?? '',
      ...table(
        history.map(({ date, by, state, note }) => [
          ` ${date}`,
          by,
          state ?? 'auto',
          note?.replace(/\s+/g, ' ') ?? '',
        ]),
      ),
    );
  });
}

export default async function state(
  messageId: string,
  newState: State | 'auto' | undefined,
  options: StateOptions,
): Promise<void> {
  if (newState === undefined && (options.note !== undefined || options.series))
    throw new BadInput('--note and --series need a state to set');
  if (newState === undefined) return showState(messageId, options);
  const decision = {
    state: newState === 'auto' ? null : newState,
    note: options.note || null,
    by: options.by,
  };
  const mails = await withExistingStore((store) =>
    setState(store, { messageId, wholeSeries: options.series ?? false }, decision),
  );
  await printItems(mails, options, '', (mail) => ({ STATE: mail.state, 'MESSAGE-ID': mail.messageId }));
}
