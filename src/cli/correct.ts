import { requireMail } from '../archive/read/mail.ts';
import { correct, readCorrections, type CorrectionKind } from '../archive/tracking/corrections.ts';
import { printItems } from './listing.ts';
import { withExistingStore } from './with-store.ts';

export default async function correctArchive(
  messageId: string,
  kind: CorrectionKind | undefined,
  target: string | undefined,
  options: { note?: string; by: string; json?: boolean },
): Promise<void> {
  await withExistingStore(async (store) => {
    if (kind === undefined) {
      const history = await readCorrections(store.read, await requireMail(store.read, messageId));
      return printItems(history, options, 'This mail has no corrections.', (each) => ({
        DATE: each.date,
        BY: each.by,
        CORRECTION: [each.kind, each.target].filter(Boolean).join(' '),
        HOLDS: each.holds ? 'yes' : 'no',
        NOTE: each.note?.replace(/\s+/g, ' ') ?? '',
      }));
    }
    const correction = { kind, target: target ?? null, note: options.note || null, by: options.by };
    const { items } = await correct(store, messageId, correction);
    await printItems(items, options, '', (mail) => ({ STATE: mail.state, 'MESSAGE-ID': mail.messageId }));
  });
}
