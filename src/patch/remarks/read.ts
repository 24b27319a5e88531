// Cuts a reply into remarks: the runs of the sender's own text, each with the quote above it.
import { footerStart } from '../../mail/footer.ts';
import { isQuoted, unmarkedQuoteStart } from '../quotes.ts';

export interface QuotedLine {
  /** How many ">" marks it has. */
  depth: number;
  text: string;
}

export interface Remark {
  /** The lines quoted since the remark before, without blank ones. */
  quote: QuotedLine[];
  lines: string[];
}

const QUOTE_MARKS = /^ ?>(?: {0,2}>){0,50} ?/;
/** Stands for quoted text that was left out, such as "[...]" or "<snip>". */
const OMISSION = /^\s{0,20}[[<(-]{0,4} ?(?:\.{2,8}|…|snip(?:ped)?|cut|skip(?:ped)?) ?[\]>)-]{0,4}\s*$/i;
const CLOSING =
  /^(?:(?:(?:kind|best|warm|with) )?regards|(?:many )?thanks|thank you|cheers|best|br|sincerely)[,.!]? *$/i;
/** The name under a closing takes at most this many short lines. */
const NAME = { LINES: 2, LENGTH: 30 };
const REVIEW_TRAILER = /^\s{0,4}(?:reviewed|acked|tested)-by:/i;

/** The text without what mailers change in a quote: white space, lost characters and the "@" of addresses. */
export function squeeze(text: string): string {
  return text.replaceAll(' at ', '@').replace(/[\s?\ufffd]+/g, '');
}

export const isFiller = (line: string) => line.trim() === '' || OMISSION.test(line);

function trimmed(lines: string[]): string[] {
  return lines.slice(
    Math.max(
      0,
      lines.findIndex((line) => !isFiller(line)),
    ),
    lines.findLastIndex((line) => !isFiller(line)) + 1,
  );
}

/** Leaves out a closing such as "Kind regards" with the name under it, and the blank lines at both ends. */
export function withoutClosing(lines: string[]): string[] {
  const text = trimmed(lines);
  const closing = text.findLastIndex((line) => CLOSING.test(line));
  const name = text.slice(closing + 1).filter((line) => !isFiller(line));
  const isSigned =
    closing >= 0 &&
    name.length > 0 &&
    name.length <= NAME.LINES &&
    name.every(({ length }) => length <= NAME.LENGTH);
  return isSigned ? trimmed(text.slice(0, closing)) : text;
}

/** Leaves out the signature and the closing. Review trailers alone are about the patch, and not about a line. */
function substanceOf(lines: string[]): string[] {
  const signature = lines.findIndex((line) => /^-- ?$/.test(line));
  const kept = withoutClosing(signature < 0 ? lines : lines.slice(0, signature));
  return kept.every((line) => isFiller(line) || REVIEW_TRAILER.test(line)) ? [] : kept;
}

/** `isPatchLine` recognises a quoted line whose end a mailer wrapped onto a line without ">". */
export function readRemarks(body: string[], isPatchLine: (text: string) => boolean): Remark[] {
  const remarks: Remark[] = [];
  let [quote, own]: [QuotedLine[], string[]] = [[], []];
  const endRemark = () => {
    const lines = own.length > 0 ? substanceOf(own) : [];
    own = [];
    if (lines.length === 0) return;
    remarks.push({ quote, lines });
    quote = [];
  };
  for (const line of body.slice(0, Math.min(footerStart(body), unmarkedQuoteStart(body)))) {
    const last = quote.at(-1);
    if (isQuoted(line)) {
      endRemark();
      const marks = QUOTE_MARKS.exec(line)?.[0] ?? '';
      const text = line.slice(marks.length);
      if (!isFiller(text) && squeeze(text) !== '') quote.push({ depth: marks.split('>').length - 1, text });
    } else if (last && own.length === 0 && squeeze(line) !== '' && isPatchLine(`${last.text} ${line}`))
      last.text += ` ${line}`;
    else own.push(line);
  }
  endRemark();
  return remarks;
}
