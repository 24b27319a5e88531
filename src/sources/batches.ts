const FIRST_BATCH_MAILS = 400;
/** Each batch assembles its threads again. If it may grow to this share of the mail so far, one huge thread stays cheap. */
const GROWTH = 0.5;
const MAX_BATCH_MAILS = 2500;
const MAX_BATCH_BYTES = 4 * 1024 * 1024;

/** Groups mail into batches that are bounded in count and in bytes. A larger mail goes alone. */
export async function* inBatches<T extends { size: number }>(
  mails: AsyncIterable<T> | Iterable<T>,
): AsyncGenerator<T[]> {
  let batch: T[] = [];
  let [bytes, given] = [0, 0];
  for await (const mail of mails) {
    const isFull = batch.length >= Math.min(MAX_BATCH_MAILS, Math.max(FIRST_BATCH_MAILS, given * GROWTH));
    if (batch.length > 0 && (isFull || bytes + mail.size > MAX_BATCH_BYTES)) {
      yield batch;
      given += batch.length;
      batch = [];
      bytes = 0;
    }
    batch.push(mail);
    bytes += mail.size;
  }
  if (batch.length > 0) yield batch;
}
