// Keeps hidden, held and blocked mail out of the index. Whatever reads the archive then needs no rule for it.
import { group, index } from 'd3-array';
import { hasRows } from '../../store/admin/tables.ts';
import { loadReceipts } from '../../store/ingest/receipts.ts';
import { findBlocks } from '../../store/moderation/blocks.ts';
import type { WithheldRow } from '../../store/moderation/schema.ts';
import { loadWithheld, saveWithheld } from '../../store/moderation/withheld.ts';
import { bit, type Database } from '../../store/schema.ts';
import type { ExtractedMail } from '../parse/extract.ts';

/** The address, its domain, and each domain above that. */
function namesOf({ columns: { sender } }: ExtractedMail): string[] {
  const labels = /@([^@]{1,253})$/.exec(sender)?.[1]?.split('.') ?? [];
  return [sender, ...labels.map((_, at) => `@${labels.slice(at).join('.')}`)];
}

/** A block holds for what arrives after it. A copy that also reached a list without one is archived. */
async function findBlocked(db: Database, extracts: ExtractedMail[]): Promise<Set<number>> {
  if (!(await hasRows(db, 'blocks'))) return new Set();
  const blocks = group(await findBlocks(db, extracts.flatMap(namesOf)), ({ sender }) => sender);
  const blocked = new Set<number>();
  for (const mail of extracts) {
    const lists = namesOf(mail)
      .flatMap((name) => blocks.get(name) ?? [])
      .flatMap(({ list, created }) => (created < mail.columns.received ? list : []));
    if (lists.length === 0) continue;
    const receipts = await loadReceipts(db, [mail.id]);
    if (lists.includes('') || receipts.every(({ list }) => lists.includes(list))) blocked.add(mail.id);
  }
  return blocked;
}

/**
 * Returns the copies to index. Hiding covers every copy of a Message-ID. Holding and blocking cover one copy, so that
 * spam under a real mail's Message-ID cannot keep that mail out.
 */
export async function withhold<Mail extends ExtractedMail & { isNews: boolean }>(
  db: Database,
  extracts: Mail[],
): Promise<Mail[]> {
  const blocked = await findBlocked(db, extracts);
  if (blocked.size === 0 && !(await hasRows(db, 'withheld_copies'))) return extracts;
  const known = index(
    await loadWithheld(
      db,
      'raw',
      extracts.map(({ id }) => id),
    ),
    ({ raw }) => raw,
  );
  const alike = await loadWithheld(
    db,
    'message_id',
    extracts.map(({ facts }) => facts.messageId),
  );
  const hidden = new Set(alike.flatMap(({ status, message_id }) => (status === 'hidden' ? message_id : [])));
  const rows = extracts.flatMap(({ id, facts, columns, excerpt, isNews }): WithheldRow | [] => {
    const own = known.get(id);
    const byCopy = own?.status ?? (blocked.has(id) ? 'blocked' : 'released');
    const status = byCopy === 'released' && hidden.has(facts.messageId) ? 'hidden' : byCopy;
    if (status === 'released') return [];
    const { message_id, sender } = columns;
    const is_news = bit(status !== 'hidden' && (isNews || own?.is_news));
    return { raw: id, status, message_id, sender, subject: facts.subject, excerpt, is_news };
  });
  await saveWithheld(db, rows);
  const withheld = new Set(rows.map(({ raw }) => raw));
  return extracts.filter(({ id }) => !withheld.has(id));
}

/** Call this before the copies are indexed. */
export function holdCopies(db: Database, copies: { raw: number }[]): Promise<void> {
  const unread = { message_id: null, sender: null, subject: null, excerpt: null, is_news: 0 } as const;
  return saveWithheld(
    db,
    copies.map(({ raw }) => ({ raw, status: 'held', ...unread })),
  );
}
