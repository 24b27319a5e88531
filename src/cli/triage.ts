// What the commands `state` and `delegate` share.
import { BadInput } from '../archive/errors.ts';
import { findTargets, type AnnotationTarget } from '../archive/tracking/targets.ts';
import { triage, type Triage } from '../archive/tracking/triage.ts';
import type { Store } from '../store/dialect/dialect.ts';
import { checkQuery } from './hints.ts';
import { printItems } from '../terminal/listing.ts';
import { warn } from '../terminal/terminal.ts';
import { withExistingStore } from './with-store.ts';

export interface TriageOptions {
  series?: boolean;
  query?: string;
  list?: string;
  dryRun?: boolean;
  note?: string;
  by: string;
  json?: boolean;
}

async function chooseTargets(
  store: Store,
  messageId: string | undefined,
  { query: q, list, series: wholeSeries = false }: TriageOptions,
): Promise<AnnotationTarget[]> {
  await checkQuery(store, q, list);
  if (q === undefined) {
    if (messageId === undefined) throw new BadInput('expected a Message-ID or --query, got neither');
    return [{ messageId, wholeSeries }];
  }
  if (messageId !== undefined)
    throw new BadInput(`expected either --query or a Message-ID, got both a query and "${messageId}"`);
  const { targets, coversLeftOut } = await findTargets(store, { q, list, wholeSeries });
  if (coversLeftOut > 0)
    warn('a cover letter that matches only follows its patches; --series changes whole series');
  return targets;
}

export async function runTriage(
  messageId: string | undefined,
  change: Pick<Triage, 'state' | 'delegate'>,
  options: TriageOptions,
): Promise<void> {
  const { note, by, dryRun, query } = options;
  const { action, items } = await withExistingStore(async (store) =>
    triage(store, await chooseTargets(store, messageId, options), { ...change, note, by }, { dryRun }),
  );
  await printItems(items, options, 'No patch matches.', (mail) => ({
    ...(change.state ? { STATE: mail.state } : { DELEGATE: mail.delegate ?? 'none' }),
    'MESSAGE-ID': mail.messageId,
  }));
  if (dryRun) process.stderr.write('This was a dry run, and nothing was changed.\n');
  else if (query !== undefined && items.length > 0)
    process.stderr.write(`To take this back, run: patchtrail undo ${action}\n`);
}
