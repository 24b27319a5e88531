import { UnreadableMail } from '../../mail/limits.ts';
import { readMailTexts } from '../../mail/mail.ts';
import { joinLines } from '../../patch/section.ts';
import { writtenLines } from '../../patch/written.ts';
import { highlight, phraseFinder, type Finder, type Snippet } from '../../query/highlight.ts';
import { isCut, passageOf, SNIPPET_FIELDS, snippetOf, toExcerpt } from '../../query/snippet.ts';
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

/** For a mail of an older format that has not been read again. */
function excerptOf(lines: string[]): string {
  const diff = lines.findIndex((line) => /^(?:diff |Index: )/.test(line));
  return toExcerpt(writtenLines(diff < 0 ? lines : lines.slice(0, diff)));
}

/** Whether the mail's excerpt or subject says enough, so that the mail need not be unpacked. */
function isExplained({ subject, excerpt, hasDiff }: Excerpted, passage: Snippet, finders: Finders): boolean {
  if (excerpt === null) return false;
  if (finders.fields.size === 0 || passage.highlights.length > 0) return true;
  // The match can then only be in a quote, which each reply of a thread would show again.
  if (hasDiff === false && finders.fields.has('body') && excerpt !== '' && !isCut(excerpt)) return true;
  return highlight(subject ?? '', finders.subject).highlights.length > 0;
}

/** Returns a snippet for each mail, in order. */
export async function readSnippets(db: Database, mails: Excerpted[], finders: Finders): Promise<Snippet[]> {
  const inBody = finders.fields.get('body');
  const snippets = mails.map(({ excerpt }) => passageOf(excerpt ?? '', inBody));
  const unexplained = new Map(
    mails.flatMap((mail, at) => (isExplained(mail, snippets[at]!, finders) ? [] : [[mail.id, at]])),
  );
  for (const { id, start } of await loadSearched(db, unexplained.keys())) {
    const at = unexplained.get(id) ?? 0;
    const lines = await parseLines(decompress(start, { isStart: true }).subarray(0, UNPACKED_BYTES));
    snippets[at] =
      snippetOf(lines, finders.fields) ?? passageOf(mails[at]?.excerpt ?? excerptOf(lines), inBody);
  }
  return snippets;
}
