import { UnreadableMail } from '../../mail/limits.ts';
import { readMailTexts } from '../../mail/mail.ts';
import { joinLines } from '../../patch/section.ts';
import { highlight, phraseFinder, type Finder, type Snippet } from '../../query/highlight.ts';
import { isCut, passageOf, SNIPPET_FIELDS, snippetOf } from '../../query/snippet.ts';
import { positiveTextTerms, type Query, type TextField } from '../../query/tree.ts';
import { compressedStartsOf } from '../../store/read/mail-rows.ts';
import type { Database } from '../../store/schema.ts';
import { decompress } from '../parse/compression.ts';
import type { Excerpted } from '../read/mail-rows.ts';

/** A snippet is sought in only this many compressed bytes of a mail. Reading more would hold up the whole page. */
const loadSearched = compressedStartsOf(32_000);
/** Those bytes can grow a thousandfold, and so can an attachment inside them. */
const UNPACKED_BYTES = 128_000;

/** What to look for in a subject, and in each field that a snippet can come from, in order of preference. */
export interface Finders {
  subject: Finder;
  fields: Map<TextField, Finder>;
}

export function findersOf(query: Query): Finders {
  const terms = positiveTextTerms(query);
  // Fields with the same terms share a finder, so that a mail is searched once for them.
  const finders = new Map<string, Finder>();
  function finderFor(field: TextField): Finder {
    const key = terms.map(({ fields }) => fields.includes(field)).join();
    const find = finders.get(key) ?? phraseFinder(terms.filter(({ fields }) => fields.includes(field)));
    finders.set(key, find);
    return find;
  }
  const searched = SNIPPET_FIELDS.filter((field) => terms.some(({ fields }) => fields.includes(field)));
  return {
    subject: finderFor('subject'),
    fields: new Map(searched.map((field) => [field, finderFor(field)])),
  };
}

async function parseLines(raw: Buffer): Promise<string[]> {
  try {
    return joinLines((await readMailTexts(raw, UNPACKED_BYTES)).map(({ lines }) => lines));
  } catch (error) {
    if (error instanceof UnreadableMail) return [];
    throw error;
  }
}

/** Returns a snippet for each mail, in order. A mail is unpacked only if neither its excerpt nor its subject has a match. */
export async function readSnippets(db: Database, mails: Excerpted[], { subject, fields }: Finders) {
  const inExcerpt = fields.get('body');
  const snippets = new Map<number, Snippet>(
    mails.map(({ id, excerpt }) => [id, passageOf(excerpt ?? '', inExcerpt)]),
  );
  // Each reply in a thread would show the same quote, so a page shows what the mail itself says.
  const onlyQuotes = ({ excerpt, hasDiff }: Excerpted) =>
    inExcerpt && hasDiff === false && excerpt && !isCut(excerpt);
  const unexplained = mails.filter(
    (mail) =>
      fields.size > 0 &&
      !onlyQuotes(mail) &&
      snippets.get(mail.id)?.highlights.length === 0 &&
      highlight(mail.subject ?? '', subject).highlights.length === 0,
  );
  for (const { id, start } of await loadSearched(
    db,
    unexplained.map((mail) => mail.id),
  )) {
    const snippet = snippetOf(
      await parseLines(decompress(start, { isStart: true }).subarray(0, UNPACKED_BYTES)),
      fields,
    );
    if (snippet) snippets.set(id, snippet);
  }
  return mails.map(({ id }) => snippets.get(id) ?? null);
}
