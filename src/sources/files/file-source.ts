import { toSourceBatches, type SourceEntry } from '../batches.ts';
import type { MailSource } from '../source.ts';

type Contents = AsyncIterable<SourceEntry> | Iterable<SourceEntry>;

async function* entriesAfter(contents: Contents, after: number): AsyncGenerator<SourceEntry> {
  let position = 0;
  for await (const each of contents) if (!('raw' in each) || ++position > after) yield each;
}

/** Makes a source of files. A mail's position is its number, counted through all the files. */
export function fileSource(contents: Contents): MailSource {
  return {
    name: 'files',
    open: async () => ({
      generation: 1,
      readAfter: (position) => toSourceBatches(entriesAfter(contents, position), position),
      waitForMore: async () => false,
      close() {},
    }),
  };
}
