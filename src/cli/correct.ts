import { requirePastedMail } from '../archive/tracking/correction-target.ts';
import { correct, readCorrections, type CorrectionKind } from '../archive/tracking/corrections.ts';
import { printItems } from '../terminal/listing.ts';
import { warn } from '../terminal/terminal.ts';
import { withExistingStore } from './with-store.ts';

export default async function correctArchive(
  messageId: string,
  kind: CorrectionKind | undefined,
  target: string | undefined,
  options: { note?: string; by: string; series?: boolean; force?: boolean; json?: boolean },
): Promise<void> {
  await withExistingStore(async (store) => {
    if (kind === undefined) {
      const history = await readCorrections(store.read, await requirePastedMail(store.read, messageId));
      return printItems(history, options, 'This mail has no corrections.', (each) => ({
        DATE: each.date,
        BY: each.by,
        CORRECTION: [each.kind, each.target].filter(Boolean).join(' '),
        HOLDS: each.holds ? 'yes' : 'no',
        NOTE: each.note?.replace(/\s+/g, ' ') ?? '',
      }));
    }
    const { note, by, series: wholeSeries, force } = options;
    const correction = { kind, target: target ?? null, note: note || null, by, wholeSeries, force };
    const { items, unchanged } = await correct(store, messageId, correction);
    if (unchanged) warn(`nothing was changed, because ${unchanged}`);
    await printItems(items, options, '', (mail) => ({ STATE: mail.state, 'MESSAGE-ID': mail.messageId }));
  });
}
