import { parseMailDate } from '../../mail/date.ts';
import { MBOXRD_SEPARATOR } from '../../mail/mboxrd.ts';

const DATED =
  /^From .{0,300}\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? +(?:[A-Z][a-z]{2} +\d|\d\d? [A-Z]).{0,20}\d:\d\d.{0,60}\r?\n/;
const UNDATED = /^From \S{0,300} ?\r?\n/;
/** Early versions of git wrote "nobody" in place of the commit. */
const FORMAT_PATCH = /^From (?:[0-9a-f]{40,64}|nobody) Mon Sep 17 00:00:00 2001/;
/** Pipermail writes "at" in the list's language. */
const PIPERMAIL = /^From [^ \n]+ (?:at [^ \n]+ |[^ \n]{1,24} [\w-]+\.[\w.-]+ +[A-Z][a-z]{2} )/;
/** Pipermail leaves some addresses as they are, but always repeats the address on the next line. */
const REPEATED_SENDER = /^From (.{0,300}?) {2}[A-Z].*\r?\nFrom: \1(?: \(|\r?\n)/;
const FIELD_ON_SECOND_LINE = /^.*\r?\n[!-9;-~]+:/;
/** A sentence that ends in a colon, scissors, or the rule above a forwarded mail. */
const INTRODUCTION = /^[^>+\s-].* \w+.*:$|^[^>].*(?:-.?>8|8<.?-)|^-+ ?(?:forwarded|original|cut here)/i;

export function startsMbox(text: string): boolean {
  return DATED.test(text) || (UNDATED.test(text) && FIELD_ON_SECOND_LINE.test(text));
}

function senderOf(separator: string): string | undefined {
  return separator.split(' ', 2)[1];
}

function timeOf(separator: string): number {
  const date = /\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? .*/.exec(separator.split('\n', 1)[0] ?? '')?.[0];
  return parseMailDate(date ?? '')?.getTime() ?? NaN;
}

/** The first separator shows which program wrote the file, and so what it left unescaped. */
export function dialectOf(first: string) {
  const isFormatPatch = FORMAT_PATCH.test(first);
  const isPipermail = PIPERMAIL.test(first);
  const mayLackDate = UNDATED.test(first);
  const escaped = isPipermail ? /(?<=^|\n)>(?=From )/g : /(?<=^|\n)>(?=>*From )/g;
  let current = first;
  /** Whether the program writes one sender on every separator. Undefined until that can be told. */
  let hasOneSender: boolean | undefined = first.startsWith(MBOXRD_SEPARATOR) || undefined;

  /** A real mail can end like an introduction, so the separator must look out of place too. */
  function isPasted(text: string, before: string): boolean {
    if (isPipermail)
      return (
        !PIPERMAIL.test(text) &&
        !REPEATED_SENDER.test(text) &&
        (isIntroduced(before) || senderOf(text)?.includes('@') === true)
      );
    if (!isIntroduced(before)) return false;
    const isForeign = senderOf(text) !== senderOf(current) && (hasOneSender || !/\n\r?\n$/.test(before));
    return isForeign || timeOf(text) < timeOf(current);
  }

  function isIntroduced(before: string): boolean {
    const text = before.trimEnd();
    return INTRODUCTION.test(text.slice(text.lastIndexOf('\n') + 1));
  }

  return {
    lineEnd: /^.*\r\n/.test(first) ? '\r\n' : '\n',
    /** Call this once for each line that starts with "From ", in order. `before` is the text above it. */
    isSeparator(text: string, before: string): boolean {
      if (text.startsWith(MBOXRD_SEPARATOR)) return true;
      if (FORMAT_PATCH.test(text)) return isFormatPatch && FIELD_ON_SECOND_LINE.test(text);
      const hasForm =
        (DATED.test(text) || (mayLackDate && UNDATED.test(text))) && FIELD_ON_SECOND_LINE.test(text);
      if (!hasForm || isPasted(text, before)) return false;
      hasOneSender = hasOneSender !== false && senderOf(text) === senderOf(current);
      current = text;
      return true;
    },
    unescape(mail: Buffer): Buffer {
      if (isFormatPatch || !mail.includes('>From ')) return mail;
      return Buffer.from(mail.toString('latin1').replace(escaped, ''), 'latin1');
    },
  };
}
