// An import can read its mail again, so it parses a batch first, and stores and indexes it in one commit.
import type { Store } from '../../store/dialect/dialect.ts';
import { asStored, type ExtractedMail, type ExtractionFailure, type Extractor } from '../parse/extract.ts';
import { saveResults } from '../index/index-batch.ts';
import type { Transaction } from '../transaction.ts';
import {
  hashMails,
  prepareMail,
  type AcceptedBatch,
  type PreparedMail,
  type ReceivedMail,
} from './accept.ts';

export interface ParsedMail extends PreparedMail {
  result?: ExtractedMail | ExtractionFailure | undefined;
}

/** Has the mails that the archive lacks parsed and compressed. If that fails, they are only prepared for storing. */
export async function parseAhead(
  store: Store,
  extractor: Extractor,
  received: ReceivedMail[],
): Promise<ParsedMail[]> {
  const mails = await hashMails(store.read, received);
  const now = Date.now();
  const toParse = mails.flatMap(({ raw, size, isStored }, id) =>
    isStored ? [] : { id, size, received: now, raw },
  );
  const results = await extractor(toParse, store.fullText.form).catch(() => []);
  const resultOf = new Map(results.map((result) => [result.id, result]));
  return Promise.all(
    mails.map(async (mail, id) => {
      const result = resultOf.get(id);
      return Object.assign(
        await prepareMail(mail, result && 'deflated' in result ? result.deflated : undefined),
        { result },
      );
    }),
  );
}

/**
 * Indexes the parsed mails in the transaction that has just accepted them. If a mail that was not parsed is pending
 * too, as one that another list has already, all stay pending, so that their ids and events keep the order of the mail.
 */
export async function indexParsed(
  tx: Transaction,
  mails: ParsedMail[],
  accepted: AcceptedBatch,
): Promise<void> {
  const resultOf = new Map(mails.flatMap(({ hash, result }) => (result ? [[hash, result]] : [])));
  const results = accepted.mails.flatMap(({ raw, isNew, hash }) => {
    const result = resultOf.get(hash);
    return isNew && result ? asStored(result, raw, tx.now) : [];
  });
  if (results.length > 0 && results.length === accepted.pending) await saveResults(tx, results, true);
}
