import { inBatches } from '../batches.ts';
import type { SkippedInput } from '../incoming.ts';
import type { MailSource, SourceBatch } from '../source.ts';
import type { MailOrSkipped } from './inputs.ts';

type Contents = AsyncIterable<MailOrSkipped> | Iterable<MailOrSkipped>;

async function* batchesAfter(contents: Contents, after: number): AsyncGenerator<SourceBatch> {
  const skipped: SkippedInput[] = [];
  let position = 0;
  async function* mails() {
    for await (const each of contents) {
      if (!('raw' in each)) skipped.push(each);
      else if (++position > after) yield { ...each, position };
    }
  }
  for await (const batch of inBatches(mails()))
    yield { mails: batch, skipped: skipped.splice(0), position: batch.at(-1)?.position ?? after };
  if (skipped.length > 0) yield { mails: [], skipped, position };
}

/** Makes a source of files. A mail's position is its number, counted through all the files. */
export function fileSource(contents: Contents): MailSource {
  return {
    name: 'files',
    open: async () => ({
      generation: 1,
      newestPosition: 0,
      readAfter: (position) => batchesAfter(contents, position),
      waitForMore: async () => false,
      close() {},
    }),
  };
}
