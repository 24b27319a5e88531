// What a mail adds to its discussion: its sender's words, each under the few quoted lines that they answer.
import { sum } from 'd3-array';
import { footerStart } from '../mail/footer.ts';
import type { Analysis } from './analyse.ts';
import type { FileDiff } from './diff/model.ts';
import { isDiffstatLine } from './diff/stat.ts';
import { isAttribution, isQuoted, unmarkedQuoteStart } from './quotes.ts';
import { isFiller, squeeze, withoutClosing } from './remarks/read.ts';
import type { Section } from './section.ts';

export interface CondenseOptions {
  /** Keeps every diff. */
  diffs: boolean;
  /** Tells whether a mail that this one answers has a line, which reveals a quote that has no marks. */
  wasSaid: (line: string) => boolean;
}

/** People answer the last thing that they quote. */
const QUOTE = { LINES: 3, ENOUGH: 100, CHARACTERS: 200 };
/** Longer text under "-- " is a postscript, or a mail that goes on. */
const MAX_SIGNATURE_LINES = 8;
/** Without its space, the mark also parts paragraphs and logs. */
const MAX_LINES_UNDER_DASHES = 3;
const POSTSCRIPT = /^(?:\[\d{1,2}\]|P\.? ?S\b)/i;
/** What stands under "Thanks" is no name if it is like this. */
const STATEMENT = /[.!?]\s*$|-by:|\b(?:applied|merged|pushed)\b/i;
/** A shorter line, such as "Yes.", occurs somewhere in most mails. */
const MIN_SEARCHED_LENGTH = 20;
/** A diff this short in a reply is a remark in another form. */
const MAX_SUGGESTED_LINES = 40;
const MAX_NAMED_FILES = 8;
const MAX_SEARCHED = { CHARACTERS: 100_000, LINES: 3000 };
const GREETING = /^(?:Hi|Hello|Hey|Dear)(?:,? (?:and|all|\p{Lu}\p{L}*)){0,4} ?[,!]?\n+/u;
const HEADER_OF_QUOTE =
  /^\s{0,4}(?:-{2,20} ?\w+ message ?-{2,20}|(?:From|Sent|Date|To|Cc|Subject|Importance): .*)\s*$/i;

const isBlank = (line: string) => line.trim() === '';
const depthOf = (line: string) => /^[> ]{0,100}/.exec(line)?.[0].split('>').length ?? 0;
const unquoted = (line: string) => line.replace(/^[> ]{0,100}/, '');

const opensQuote = (line: string) => isAttribution(line) || HEADER_OF_QUOTE.test(line);

function describeDiff(files: FileDiff[]): string {
  const named = files
    .slice(0, MAX_NAMED_FILES)
    .map(({ path, added, removed }) => `${path} +${added} -${removed}`);
  const more = files.length - named.length;
  return `[diff: ${named.join(', ')}${more > 0 ? ` and ${more} more files` : ''}]`;
}

function endOfQuote(quote: string[]): string[] {
  const lines = quote.filter((line) => !isFiller(unquoted(line)) && !opensQuote(unquoted(line)));
  const last = lines.slice(-QUOTE.LINES);
  // Lines of another depth are another person's.
  const own = last.slice(last.findLastIndex((line) => depthOf(line) !== depthOf(last.at(-1) ?? '')) + 1);
  while (sum(own.slice(1), ({ length }) => length) >= QUOTE.ENOUGH) own.shift();
  return own.map((line) => (line.length > QUOTE.CHARACTERS ? `${line.slice(0, QUOTE.CHARACTERS)}…` : line));
}

function withoutFarewell(lines: string[]): string[] {
  const last = lines.findLastIndex((line) => !isFiller(line));
  return STATEMENT.test(lines[last] ?? '')
    ? lines.slice(
        lines.findIndex((line) => !isFiller(line)),
        last + 1,
      )
    : withoutClosing(lines);
}

/** `isAll` is true if the mail has no other lines. Some write all of theirs under the mark. */
function withoutSignature(lines: string[], isAll: boolean): string[] {
  const start = lines.findLastIndex((line) => /^-- ?$/.test(line));
  if (start < 0) return withoutFarewell(lines);
  const [above, below] = [lines.slice(0, start), lines.slice(start + 1)];
  if (isAll && above.every(isFiller)) return withoutFarewell(below);
  const found = below.findIndex((line) => POSTSCRIPT.test(line));
  const end = found < 0 ? below.length : found;
  const most = lines[start] === '--' ? MAX_LINES_UNDER_DASHES : MAX_SIGNATURE_LINES;
  if (sum(below.slice(0, end), (line) => Number(!isBlank(line))) > most) return withoutFarewell(lines);
  return [...withoutFarewell(above), ...(found < 0 ? [] : ['', ...withoutFarewell(below.slice(found))])];
}

/** An attribution such as "On Monday, Ada wrote:" may be wrapped. */
function withoutAttribution(lines: string[]): string[] {
  const end = lines.findLastIndex((line) => !isBlank(line));
  if (!opensQuote(lines[end] ?? '')) return lines;
  return lines.slice(
    0,
    /^On .*\d/.test(lines[end - 1] ?? '') && !lines[end]?.startsWith('On ') ? end - 1 : end,
  );
}

/** `isAnswer` is false for the message of a patch, whose quotes are its author's own choice. `isWhole` is false beside a diff. */
function condenseProse(lines: string[], isAnswer: boolean, isWhole: boolean): string[] {
  const runs: { quote: string[]; own: string[] }[] = [{ quote: [], own: [] }];
  for (const line of lines) {
    const isQuote = isAnswer && isQuoted(line);
    if (isQuote && runs.at(-1)?.own.some((each) => !isFiller(each))) runs.push({ quote: [], own: [] });
    runs.at(-1)?.[isQuote ? 'quote' : 'own'].push(line);
  }
  return runs.flatMap(({ quote, own }, at) => {
    const text = withoutSignature(
      at < runs.length - 1 ? withoutAttribution(own) : own,
      isWhole && runs.length === 1 && quote.length === 0,
    );
    return text.length > 0 ? [...endOfQuote(quote), ...text, ''] : [];
  });
}

/** Outlook repeats a mail without marks. What is new among those lines are answers. */
function markQuote(lines: string[], { wasSaid }: CondenseOptions): string[] {
  const start = unmarkedQuoteStart(lines);
  // A short piece of a line that was wrapped anew is known by its neighbours.
  const isRepeated = (line: string, at: number) =>
    squeeze(line) !== '' &&
    [line, `${lines[at - 1] ?? ''}${line}`, `${line}${lines[at + 1] ?? ''}`].some(wasSaid);
  return lines.map((line, at) =>
    at >= start && !isQuoted(line) && !isBlank(line) && (HEADER_OF_QUOTE.test(line) || isRepeated(line, at))
      ? `> ${line}`
      : line,
  );
}

function condenseSection(
  { lines: all, files }: Section,
  { kind }: Analysis,
  options: CondenseOptions,
): string[] {
  const lines = all.slice(0, Math.max(footerStart(all), files.at(-1)?.end ?? 0));
  const prose = (from: number | undefined, to?: number) => {
    const text = lines.slice(from, to);
    const isOwn = kind === 'patch' || kind === 'cover' || kind === 'pull';
    const isAnswer = !isOwn || text.some((line) => isAttribution(line) && !HEADER_OF_QUOTE.test(line));
    return condenseProse(
      isOwn ? text.filter((line) => line !== '---' && !isDiffstatLine(line)) : markQuote(text, options),
      isAnswer,
      files.length === 0,
    );
  };
  if (files.length === 0) return prose(0);
  const isKept =
    options.diffs || (kind !== 'patch' && sum(files, ({ start, end }) => end - start) <= MAX_SUGGESTED_LINES);
  return [
    ...prose(0, files[0]?.start),
    ...(isKept ? [] : [describeDiff(files)]),
    ...files.flatMap(({ start, end }, at) =>
      (isKept ? lines.slice(start, end) : []).concat(prose(end, files[at + 1]?.start)),
    ),
  ];
}

export function condense(analysis: Analysis, options: CondenseOptions): string {
  const lines = analysis.sections.flatMap((section) => condenseSection(section, analysis, options));
  const attachments = [...analysis.mail.attachments, ...analysis.mail.scrubbed].flatMap(({ name }) =>
    name && !/^(?:signature\.asc|smime\.p7s)$/.test(name) ? `[attachment: ${name}]` : [],
  );
  return [...lines, ...attachments]
    .join('\n')
    .replace(/\n{3,}/g, '\n\n')
    .trim()
    .replace(GREETING, '');
}

/** Gives `wasSaid` for the mails that one answers. A quote may be wrapped anew, so white space does not count. */
export function saidIn(mails: Analysis[]): CondenseOptions['wasSaid'] {
  const lines = new Set(
    mails.flatMap(({ sections }) => sections.flatMap((section) => section.lines.map(squeeze))),
  );
  const text = [...lines].join('').slice(0, MAX_SEARCHED.CHARACTERS);
  let searches = 0;
  return (line) => {
    const sought = squeeze(line);
    if (sought.length < MIN_SEARCHED_LENGTH) return lines.has(sought);
    return lines.has(sought) || (searches++ < MAX_SEARCHED.LINES && text.includes(sought));
  };
}
