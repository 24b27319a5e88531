import { UnreadableMail } from '../../mail/limits.ts';
import { readMailTexts } from '../../mail/mail.ts';
import { joinLines } from '../../patch/section.ts';
import { isInSnippets, snippetOf, type Snippet } from '../../query/snippet.ts';
import { positiveTextTerms, type Query } from '../../query/tree.ts';
import { deflatedStartsOf } from '../../store/read/mail-rows.ts';
import type { Database } from '../../store/schema.ts';
import { decompressStart } from '../parse/compression.ts';

/** A snippet is sought in only this many compressed bytes of a mail. Reading more would hold up the whole page. */
const loadSearched = deflatedStartsOf(32_000);
const loadOpenings = deflatedStartsOf(6000);
/** Those bytes can grow a thousandfold, and so can an attachment inside them. */
const UNPACKED_BYTES = 128_000;

async function parseLines(raw: Buffer): Promise<string[]> {
  try {
    return joinLines((await readMailTexts(raw, UNPACKED_BYTES)).map(({ lines }) => lines));
  } catch (error) {
    if (error instanceof UnreadableMail) return [];
    throw error;
  }
}

/** Returns a snippet for each mail, in order. */
export async function readSnippets(db: Database, ids: number[], query: Query): Promise<(Snippet | null)[]> {
  const terms = positiveTextTerms(query).filter(isInSnippets);
  const snippets = new Map<number, Snippet>();
  for (const { id, start } of await (terms.length > 0 ? loadSearched : loadOpenings)(db, ids)) {
    const raw = decompressStart(start).subarray(0, UNPACKED_BYTES);
    snippets.set(id, snippetOf(await parseLines(raw), terms));
  }
  return ids.map((id) => snippets.get(id) ?? null);
}
