import { UnreadableMail } from '../../mail/limits.ts';
import { readMailTexts } from '../../mail/mail.ts';
import { joinLines } from '../../patch/section.ts';
import { isInSnippets, snippetOf, type Snippet } from '../../query/snippet.ts';
import { positiveTextTerms, type Query } from '../../query/tree.ts';
import { loadDeflatedStarts } from '../../store/ingest/raw-mails.ts';
import type { Database } from '../../store/schema.ts';
import { decompressStart } from '../ingest/compression.ts';

/** A snippet is sought in only this many compressed bytes of a mail. Reading more would hold up the whole page. */
const SEARCHED_BYTES = 32_000;
const OPENING_BYTES = 6000;
/** Those bytes can grow a thousandfold, and so can an attachment inside them. */
const UNPACKED_BYTES = 128_000;

async function readLines(deflated: Parameters<typeof decompressStart>[0]): Promise<string[]> {
  try {
    const texts = await readMailTexts(decompressStart(deflated).subarray(0, UNPACKED_BYTES), UNPACKED_BYTES);
    return joinLines(texts.map(({ lines }) => lines));
  } catch (error) {
    if (error instanceof UnreadableMail) return [];
    throw error;
  }
}

/** Returns a snippet for each mail, in order. */
export async function readSnippets(db: Database, ids: number[], query: Query): Promise<(Snippet | null)[]> {
  const terms = positiveTextTerms(query).filter(isInSnippets);
  const starts = await loadDeflatedStarts(db, ids, terms.length > 0 ? SEARCHED_BYTES : OPENING_BYTES);
  return Promise.all(
    ids.map(async (id) => {
      const start = starts.get(id);
      return start ? snippetOf(await readLines(start), terms) : null;
    }),
  );
}
