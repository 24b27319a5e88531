// Takes a person's name and addresses out of all mail, for good.
import { Header } from '../../mail/header.ts';
import { readMessageId } from '../../mail/message-id.ts';
import { inBatches } from '../../sources/batches.ts';
import { forgetDependentsRefs, updateBases } from '../../store/bases/bases.ts';
import { insertRows } from '../../store/chunks.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { loadRows } from '../../store/index/messages.ts';
import { indexLater } from '../../store/ingest/pending.ts';
import {
  deleteRedaction,
  listStoredAfter,
  loadRedactions,
  pagesOfQuotes,
  replaceBytes,
  replaceQuote,
  type Quote,
} from '../../store/moderation/redactions.ts';
import type { Database } from '../../store/schema.ts';
import { parseEmail } from '../access/tokens.ts';
import { expireRefs } from '../bases/expire-refs.ts';
import { purgeEpochs } from '../epochs/folders.ts';
import { BadInput, NotFound } from '../errors.ts';
import { indexAllPending } from '../index/pipeline.ts';
import { keepingIds, redactMail, Redactor } from '../ingest/redacting.ts';
import { noteModeration, type Moderating } from '../moderation/history.ts';
import { compress } from '../parse/compression.ts';
import type { Extractor } from '../parse/extract.ts';
import { toIso } from '../phrases/time.ts';
import { readRaw } from '../read/mail.ts';
import { requireName } from '../tracking/validate.ts';
import { HISTORY, inTransaction } from '../transaction.ts';

const COPIES_PER_LISTING = 4000;

/** "Ada Lovelace <ada@example.org>" stands for both. */
function parseTerms(typed: string): string[] {
  const name = (/^(.*)<[^<>]*>\s*$/.exec(typed)?.[1] ?? (typed.includes('@') ? '' : typed))
    .replaceAll('"', '')
    .trim();
  const address = typed.includes('@') ? [parseEmail(typed)] : [];
  if (name === '' && address.length > 0) return address;
  requireName('the name', name);
  if (!/\p{L}.*\p{L}/u.test(name) || /^redacted$/i.test(name))
    throw new BadInput(`expected a person's name or address, got "${typed}"`);
  return [name.replace(/\s+/g, ' '), ...address];
}

async function* listStored(db: Database) {
  for (let after = 0, page; (page = await listStoredAfter(db, after, COPIES_PER_LISTING)).length > 0;) {
    yield* page;
    after = page.at(-1)?.id ?? Infinity;
  }
}

function summarise(copy: number, raw: Buffer) {
  try {
    const header = new Header(raw);
    return {
      copy,
      messageId: readMessageId(header),
      from: header.text('from'),
      subject: header.text('subject'),
    };
  } catch {
    return { copy, messageId: null, from: '', subject: '' };
  }
}

/** Returns the senders that these copies had. */
function saveRedacted(store: Store, copies: { id: number; compressed: Buffer }[]): Promise<string[]> {
  const ids = copies.map(({ id }) => id);
  return inTransaction(
    store,
    async (tx) => {
      for (const { id, compressed } of copies) await replaceBytes(tx.db, id, compressed);
      const rows = await loadRows(tx.db, 'id', ids);
      // Their bases and refs are worked out again, as for a series whose mails have changed.
      await updateBases(tx.db, [...new Set(rows.flatMap(({ series }) => series ?? []))], { mails: '' });
      await indexLater(
        tx.db,
        ids.map((raw) => ({ raw, isNews: false })),
      );
      tx.report([{ type: 'redacted', copies: ids, senders: [] }]);
      return rows.map(({ sender }) => sender);
    },
    HISTORY,
  );
}

function redactQuote({ column, text }: Quote, redactor: Redactor): string {
  if (column !== 'json') return redactor.redact(text);
  return JSON.stringify(
    JSON.parse(text, (_, value: unknown) => (typeof value === 'string' ? redactor.redact(value) : value)),
  );
}

async function redactQuotes(store: Store, redactor: Redactor): Promise<void> {
  for await (const quotes of pagesOfQuotes(store.read)) {
    const changed = new Map<Quote, string>();
    for (const quote of quotes) {
      const redacted = await keepingIds(store.read, redactor, () => redactQuote(quote, redactor));
      if (redacted !== quote.text) changed.set(quote, redacted);
    }
    if (changed.size > 0)
      await store.write(async (db) => {
        for (const [quote, redacted] of changed) await replaceQuote(db, quote, redacted);
      });
  }
}

/** The terms are stored first, so that mail which arrives meanwhile is redacted as it comes. */
async function saveTerms(store: Store, terms: string[]) {
  return inTransaction(store, async ({ db, now }) => {
    const known = new Set((await loadRedactions(db)).map(({ text }) => text));
    await insertRows(
      db,
      'redactions',
      terms.flatMap((text) => (known.has(text) ? [] : { text, created: now })),
    );
    return (await loadRedactions(db)).filter(({ text }) => terms.includes(text));
  });
}

/** Reads every stored copy. Running it again finishes a run that was interrupted. */
export async function redact(store: Store, extractor: Extractor, typed: string[], how: Moderating) {
  const terms = [...new Set(typed.flatMap(parseTerms))];
  if (!how.dryRun) await indexAllPending(store, extractor);
  const redactor = new Redactor(
    how.dryRun ? terms.map((text) => ({ id: 0, text })) : await saveTerms(store, terms),
  );
  const items: ReturnType<typeof summarise>[] = [];
  const senders = new Set<string>();
  for await (const batch of inBatches(listStored(store.read))) {
    const changed = [];
    for (const { id } of batch) {
      const raw = await readRaw(store.read, id);
      const redacted = await keepingIds(store.read, redactor, () => redactMail(raw, redactor));
      if (!redacted) continue;
      items.push(summarise(id, raw));
      if (!how.dryRun) changed.push({ id, compressed: await compress(redacted) });
    }
    if (changed.length > 0) for (const sender of await saveRedacted(store, changed)) senders.add(sender);
  }
  const result = {
    items,
    spellings: [...redactor.spellings].sort(),
    otherAddresses: [...redactor.otherAddresses].sort(),
    keptIds: [...redactor.spared].sort(),
  };
  if (how.dryRun) return result;

  await indexAllPending(store, extractor);
  await redactQuotes(store, redactor);
  await inTransaction(
    store,
    async (tx) => {
      tx.report([{ type: 'redacted', copies: [], senders: [...senders] }]);
      await forgetDependentsRefs(tx.db);
      await noteModeration(tx, 'redact', how, { mails: items.length });
    },
    HISTORY,
  );
  await expireRefs(store);
  await purgeEpochs(store);
  return result;
}

export async function listRedactions(db: Database) {
  return (await loadRedactions(db)).map(({ id, text, created }) => ({ id, text, date: toIso(created) }));
}

/** Later mail keeps the name again. What was redacted stays so. */
export function endRedaction(store: Store, id: number): Promise<void> {
  return inTransaction(store, async ({ db }) => {
    if (!(await deleteRedaction(db, id)))
      throw new NotFound(`there is no redaction ${id}; "patchtrail redaction list" shows them`);
  });
}
