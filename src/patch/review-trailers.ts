// The review trailers of a reply, read together with the words around them.
import { isSamePerson, type Person } from '../mail/person.ts';
import { isQuoted, withoutQuotes } from './quotes.ts';
import { readScope, type StatedScope } from './review-scope.ts';
import { isAttachment } from '../mail/mail.ts';
import { proseLines, type Section } from './section.ts';
import { isReview, parseTrailers, splitCombined, type Trailer } from './trailers.ts';

export interface ScopedTrailer extends Trailer {
  /** Absent if the trailer is simply for the mail that it answers. */
  statedScope?: StatedScope;
}

/** Reviewers indent a trailer by a space or a tab; `git log` indents by four. */
export const MAX_REVIEW_INDENT = 3;
/** Stands where a quote was, because the words on its two sides are about different things. */
const QUOTE_GAP = '\0';
/** Words further than this from a trailer are not read as its scope. */
const NEARBY = { LINES: 6, CHARACTERS: 300 };
/** Scopes are read for this many trailers of one mail, which is far more than count. */
const MAX_SCOPES = 200;
/** A sentence this short, such as "Thanks for the work!", can stand between a scope and its trailer. */
const MAX_ASIDE_WORDS = 5;

const LEAD_IN =
  /^ {0,3}(\p{L}[^<>"`]{0,70}?) +((?:[a-z]{1,12}-and-){0,3}(?:reviewed|acked|tested|nacked)-by: *[^<>:]{0,80}<[^<>]{1,100}>)(.{0,100})$/iu;
const LEADS_TO_TRAILER =
  /(?:[,:.!;-]|\b(?:so|and|thus|anyways?|otherwise|that|fixed|add|my|an?|as|is|are|good|lgtm))$/i;
/** With these words, a sentence talks about a trailer and does not give it. */
const WITHHOLDS =
  /\b(?:if|once|when|unless|until|after|before|provided|assuming|would|could|should|will|might|not|no(?! (?:objection|problem|issue|further|more|comment))|never|cannot|without|drop|remove|withdraw|retract|forgot|had|has|said|says|wrote|e\.g|example|something like)\b|n['’]t\b|['’](?:d|ll)\b|\?/i;

const sentencesOf = (text: string) => text.split(/(?<=[^.][.!?]) +/).filter(Boolean);

/** Puts a trailer that the sender gives after a few words, as in "Looks good, Acked-by: …", on its own line. */
function splitLeadIn(line: string, previous: string, sender: Person): string[] {
  const [, leadIn = '', trailer = '', after = ''] = LEAD_IN.exec(line) ?? [];
  if (!LEADS_TO_TRAILER.test(leadIn) || parseTrailers([line], MAX_REVIEW_INDENT).length > 0) return [line];
  const sentence = sentencesOf(`${previous.slice(-NEARBY.CHARACTERS)} ${leadIn} trailer`).at(-1);
  const isOwn = parseTrailers([trailer]).some((each) => isSamePerson(each, sender));
  if (!isOwn || WITHHOLDS.test(`${sentence} ${after}`)) return [line];
  return [leadIn, trailer, after.replace(/^[.,]? */, '')];
}

function withQuoteGaps(lines: string[]): string[] {
  const marked: string[] = [];
  let inQuote = false;
  for (const line of lines) {
    const wasInQuote = inQuote;
    inQuote = isQuoted(line);
    if (wasInQuote && !inQuote) marked.push(QUOTE_GAP);
    // The first line of a quote stands for all of it.
    if (!wasInQuote || !inQuote) marked.push(line);
  }
  if (inQuote) marked.push(QUOTE_GAP);
  return marked;
}

/** Returns the lines that the sender wrote in the body, without diffs and quotes, and each trailer on its own line. */
export function ownLines(sections: Section[], sender: Person): string[] {
  const inline = sections.filter(({ part }, at) => at === 0 || !isAttachment(part));
  const own: string[] = [];
  for (const section of inline) {
    for (const line of withoutQuotes(withQuoteGaps(proseLines(section)))) {
      if (/-by:/i.test(line)) own.push(...splitLeadIn(line, own.at(-1) ?? '', sender));
      else own.push(line);
    }
  }
  return own;
}

/** The paragraph that these lines start with, up to a quote, a signature or a trailer. */
function firstParagraph(lines: string[]): string[] {
  const rest = lines.slice(
    Math.max(
      0,
      lines.findIndex((line) => line.trim() !== ''),
    ),
  );
  const end = rest.findIndex((line) => /^\s*$|^\0$|^-- ?$|-by: .*@| (?:wrote|writes):$/i.test(line));
  return rest.slice(0, end < 0 ? undefined : end).map((line) => line.trim());
}

function scopeBefore(lines: string[], start: number): StatedScope | undefined {
  const paragraph = firstParagraph(lines.slice(Math.max(0, start - NEARBY.LINES), start).reverse()).reverse();
  const [last = '', previous = ''] = sentencesOf(paragraph.join(' ').slice(-NEARBY.CHARACTERS)).reverse();
  const introduces = (sentence: string) => /[^.!?]$|^for [^,]*$/i.test(sentence);
  const scope = readScope(last, introduces(last));
  if (scope) return scope;
  // "Patch 3 is wrong. The rest looks good."
  if (
    /\b(?:the rest|others|remaining)\b/i.test(last) &&
    /\bpatch ?#?\d|\d\/\d|last patch/i.test(paragraph.join(' '))
  )
    return 'part';
  return last.split(' ').length <= MAX_ASIDE_WORDS ? readScope(previous, introduces(previous)) : undefined;
}

/** The words under a trailer, if they complete it as "for both patches" does, and do not introduce the next one. */
function wordsAfter(lines: string[], end: number): string {
  const paragraph = firstParagraph(lines.slice(end, end + NEARBY.LINES));
  const [sentence = ''] = sentencesOf(paragraph.join(' ').slice(0, NEARBY.CHARACTERS));
  const [firstLine = ''] = paragraph;
  const continues =
    /^\(?(?:for|to|except|but not) /.test(sentence) || /^\(?(?:For|Except) [^,]{1,40}[.)]$/.test(sentence);
  if (sentence.endsWith(':')) return '';
  if (continues) return sentence;
  return /^For (?:the |this )?(?:whole |entire )?(?:series|patch ?set)$/.test(firstLine) ? firstLine : '';
}

/** Joins what is said before a trailer with what is said after it, as in "For the series: … except patch 3". */
function combine(before: StatedScope | undefined, after: StatedScope | undefined): StatedScope | undefined {
  if (before === undefined || after === undefined) return before ?? after;
  if (before === 'part') return after;
  if (typeof before === 'string' || typeof after === 'string') return 'unclear';
  if (after.ranges === undefined && !('except' in before)) return { ...before, ...after };
  return JSON.stringify(before) === JSON.stringify(after) ? before : 'unclear';
}

/** Finds the review trailers in the result of `ownLines`. Trailers that stand together share their scope. */
export function readReviewTrailers(lines: string[]): ScopedTrailer[] {
  const blocks: { start: number; end: number; trailers: Trailer[] }[] = [];
  lines.forEach((line, at) => {
    if (!/-by ?:/i.test(line) || parseTrailers([line], MAX_REVIEW_INDENT).length === 0) return;
    const trailers = parseTrailers(lines.slice(at, at + 2), MAX_REVIEW_INDENT).slice(0, 1);
    const end = at + (trailers.every(({ value }) => line.includes(value)) ? 1 : 2);
    const open = blocks.at(-1);
    if (open && lines.slice(open.end, at).every((between) => between.trim() === '')) {
      open.trailers.push(...trailers);
      open.end = end;
    } else blocks.push({ start: at, end, trailers });
  });

  let scopesRead = 0;
  return blocks.flatMap(({ start, end, trailers }) =>
    trailers
      .flatMap(splitCombined)
      .filter(isReview)
      .map((trailer): ScopedTrailer => {
        if (++scopesRead > MAX_SCOPES) return { ...trailer, statedScope: 'unclear' };
        const comment = /(?:>| #)(.*)/.exec(trailer.value)?.[1]?.slice(0, NEARBY.CHARACTERS) ?? '';
        const inComment = readScope(comment, true);
        const after = inComment ?? readScope(wordsAfter(lines, end), true);
        const statedScope = combine(scopeBefore(lines, start), after);
        // "For the series" means nothing in a commit.
        const value =
          typeof inComment === 'object' ? trailer.value.replace(/(?<=>).*| #.*/, '') : trailer.value;
        return statedScope ? { ...trailer, value, statedScope } : trailer;
      }),
  );
}
