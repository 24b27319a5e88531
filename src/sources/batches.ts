const MAX_BATCH_MAILS = 400;
const MAX_BATCH_BYTES = 4 * 1024 * 1024;

/** Groups mail into batches that are bounded in count and in bytes. A larger mail goes alone. */
export async function* inBatches<T extends { size: number }>(
  mails: AsyncIterable<T> | Iterable<T>,
): AsyncGenerator<T[]> {
  let batch: T[] = [];
  let bytes = 0;
  for await (const mail of mails) {
    if (batch.length > 0 && (batch.length === MAX_BATCH_MAILS || bytes + mail.size > MAX_BATCH_BYTES)) {
      yield batch;
      batch = [];
      bytes = 0;
    }
    batch.push(mail);
    bytes += mail.size;
  }
  if (batch.length > 0) yield batch;
}
