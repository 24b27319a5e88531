// Anyone who guesses a Message-ID can use it first, so the operator can choose which copy the archive shows.
import type { Person } from '../../mail/person.ts';
import { loadCopyDetails, saveChosenCopy } from '../../store/admin/shown-copies.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { loadCopies } from '../../store/index/messages.ts';
import { addPending } from '../../store/ingest/pending.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { retireChecks } from '../../store/tracking/checks.ts';
import { NotFound } from '../errors.ts';
import type { Extractor } from '../parse/extract.ts';
import { indexAllPending } from '../index/pipeline.ts';
import { requireMail } from '../read/mail.ts';
import { toIso } from '../phrases/time.ts';
import { inTransaction } from '../transaction.ts';

export interface CopyRecord {
  /** The number by which the copy is chosen. */
  copy: number;
  shown: boolean;
  /** False if it differs from the copy that is shown in more than what lists and mail servers add. */
  sameContent: boolean;
  received: string;
  from: Person | null;
  subject: string | null;
}

/** Lists the copies of a mail, in the order in which they were received. */
export async function listCopies(store: Store, extractor: Extractor, typedId: string): Promise<CopyRecord[]> {
  const row = await requireMail(store.read, typedId);
  const copies = await loadCopyDetails(store.read, row.id);
  const results = await extractor(copies, store.fullText.form);
  const factsOf = new Map(
    results.flatMap((result) => ('facts' in result ? [[result.id, result.facts]] : [])),
  );
  const shown = copies.find(({ id }) => id === row.id);
  return copies.map(({ id, content_hash, received }) => ({
    copy: id,
    shown: id === row.id,
    sameContent: content_hash === shown?.content_hash,
    received: toIso(received),
    from: factsOf.get(id)?.from ?? null,
    subject: factsOf.get(id)?.subject ?? null,
  }));
}

/** Returns a mail's copy by its number, and whether its content is that of the copy shown. */
export async function requireCopy(db: Database, row: MessageRow, copy: number) {
  const copies = await loadCopies(db, [row.id]);
  const [wanted, shown] = [copy, row.id].map((id) => copies.find(({ raw }) => raw === id));
  if (!wanted) {
    const numbers = copies.map(({ raw }) => raw).join(', ');
    throw new NotFound(`<${row.message_id}> has no copy ${copy}; its copies are ${numbers}`);
  }
  return { sameContent: wanted.content_hash === shown?.content_hash };
}

/** Shows this copy from now on, also after a reindex, and assembles its thread again. */
export async function chooseCopy(
  store: Store,
  extractor: Extractor,
  typedId: string,
  copy: number,
): Promise<void> {
  await inTransaction(store, async ({ db }) => {
    const row = await requireMail(db, typedId);
    // CI tested the other content.
    if (!(await requireCopy(db, row, copy)).sameContent) await retireChecks(db, row.message_id);
    await saveChosenCopy(db, row.message_id, copy);
    await addPending(db, [{ raw: copy, isNews: false }]);
  });
  await indexAllPending(store, extractor);
}
