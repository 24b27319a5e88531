import type { ExtractedFacts } from '../../assemble/mail-facts.ts';
import type { Intent } from '../../assemble/reply-intent.ts';
import type { Analysis } from '../../patch/analyse.ts';
import type { FileDiff } from '../../patch/diff/model.ts';
import { joinLines, proseLines } from '../../patch/section.ts';
import { writtenLines } from '../../patch/written.ts';
import type { RankedText } from '../../query/levels.ts';
import { toExcerpt } from '../../query/snippet.ts';

/** Only the start of a long field is ranked. A rare word in the rest is found through the exact index. */
const MAX_CHARACTERS = { prose: 8000, places: 4000, code: 2000 };
const CREDIT = /^(?:[\w-]{1,30}-by|Cc|Message-Id): /i;
const IDENTIFIER = /\b[A-Za-z\d]{0,40}(?:_|[a-z][A-Z])\w+/g;

/** Joins pieces until they are this long. */
function startOf(pieces: Iterable<string>, length: number): string {
  const kept: string[] = [];
  let left = length;
  for (const piece of pieces) {
    kept.push(piece.slice(0, left));
    if ((left -= piece.length + 1) <= 0) break;
  }
  return kept.join(' ');
}

/** The different identifiers in the first changed lines. */
function identifiersOf(files: FileDiff[]): string {
  let text = '';
  for (const { hunks } of files)
    for (const { lines } of hunks)
      for (let at = 0; at < lines.length && text.length < MAX_CHARACTERS.code; at++)
        if (lines[at]![0] !== ' ') text += lines[at]!.slice(0, MAX_CHARACTERS.code);
  return [...new Set(text.match(IDENTIFIER))].join(' ');
}

/** What a mail is ranked by, and the excerpt that most of its snippets are cut from. */
export function rankedText(
  { mail, subject, kind, sections }: Analysis,
  { seriesPart }: ExtractedFacts,
  intent: Intent,
): RankedText & { excerpt: string } {
  const lines = joinLines(sections.map((section) => writtenLines(proseLines(section))));
  const files = sections.flatMap((section) => section.files);
  const places = new Set([
    ...files.flatMap(({ path, hunks }) => [
      path,
      ...hunks.map(({ heading }) => heading.split('(', 1)[0] ?? ''),
    ]),
    ...mail.attachments.map(({ name }) => name ?? ''),
  ]);
  return {
    title: startOf([...subject.prefixes, subject.title], MAX_CHARACTERS.places),
    sender: startOf([mail.from.name ?? mail.from.email ?? ''], MAX_CHARACTERS.places),
    prose: startOf(
      lines.filter((line) => !CREDIT.test(line)),
      MAX_CHARACTERS.prose,
    ),
    places: startOf(places, MAX_CHARACTERS.places),
    code: identifiersOf(files),
    isReply: kind === 'reply',
    isSecondary: intent === 'automatic' || !!(seriesPart?.isNotice ?? seriesPart?.isBackport),
    excerpt: toExcerpt(lines),
  };
}
