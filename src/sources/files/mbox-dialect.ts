import { parseMailDate } from '../../mail/date.ts';
import { MBOXRD_SEPARATOR } from '../../mail/mboxrd.ts';
import { wordForAt } from '../../mail/pipermail.ts';

const FROM = Buffer.from('From ');
const DATED =
  /^From .{0,300}\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? +(?:[A-Z][a-z]{2} +\d|\d\d? [A-Z]).{0,20}\d:\d\d.{0,60}\r?\n/;
const UNDATED = /^From \S{0,300} ?\r?\n/;
/** Early versions of git wrote "nobody" in place of the commit. */
const FORMAT_PATCH = /^From (?:[0-9a-f]{40,64}|nobody) Mon Sep 17 00:00:00 2001/;
/** Pipermail writes "at" in the list's language. */
const PIPERMAIL = /^From [^ \n]+ (?:at [^ \n]+ |[^ \n]{1,24} [\w-]+\.[\w.-]+ +[A-Z][a-z]{2} )/;
/** Pipermail leaves some addresses as they are, but always repeats the address on the next line. */
const REPEATED_SENDER = /^From (.{0,300}?) {2}[A-Z].*\r?\nFrom: \1(?: \(|\r?\n)/;
const PIPERMAIL_FIELDS = /^.*\r?\nFrom: .*\)\r?\nDate: .*\r?\nSubject: /;
/** Mail servers write these fields, and pipermail drops them. */
const TRACE_FIELD = /^(?:.+\r?\n)+?(?:return-path|received|delivered-to|x-original-to|envelope-to):/i;
/** A mail that went from one mbox into another keeps its old separator, escaped. */
const HEADER_FOLLOWS = /^.*\r?\n(?:>+From .*\r?\n)*[!-9;-~]+:/;
const OLD_SEPARATORS = /^(?:>+From .*\r?\n){1,20}/;
/** Thunderbird has written separators with and without a date into one folder. */
const MOZILLA_FIELD = /^.*\r?\n(?:>+From .*\r?\n)*X-(?:Mozilla-|Account-Key)/;
/** Separators have no time zone. */
const MAX_CLOCK_SKEW_MS = 24 * 3_600_000;
/** The time with a zone that comes first in a header: its Date, or when a server received it. */
const ZONED_TIME = /\b\d\d? [A-Z][a-z]{2} \d{4} \d\d:\d\d(?::\d\d)? +(?:[+-]\d{4}|GMT|UTC?)/;
/** More delivered mails in a row, without a word of introduction, are an mbox that was joined to a volume. */
const MAX_PASTED = 3;
/** A sentence that ends in a colon, scissors, or the rule above a forwarded mail. */
const INTRODUCTION = /^[^>+\s-].* \w+.*:$|^[^>].*(?:-.?>8|8<.?-)|^-+ ?(?:forwarded|original|cut here)/i;

/** Finds this character with "From " after it. A search stops at each match of its first byte, and an F is the rarer. */
export function indexOfFrom(bytes: Buffer, lead: '\n' | '>', start = 0): number {
  for (let at = start; (at = bytes.indexOf(FROM, at + 1)) > 0;)
    if (bytes[at - 1] === lead.charCodeAt(0)) return at - 1;
  return -1;
}

export function startsMbox(text: string): boolean {
  return DATED.test(text) || (UNDATED.test(text) && HEADER_FOLLOWS.test(text));
}

function senderOf(separator: string): string | undefined {
  return separator.split(' ', 2)[1];
}

function hasPlainSender(separator: string): boolean {
  return senderOf(separator)?.includes('@') === true;
}

function timeOf(separator: string): number {
  const date = /\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? .*/.exec(separator.split('\n', 1)[0] ?? '')?.[0];
  return parseMailDate(date ?? '')?.getTime() ?? NaN;
}

function zonedTimeOf(text: string): number {
  const [header = ''] = text.split(/\n\r?\n/, 1);
  return parseMailDate(ZONED_TIME.exec(header)?.[0] ?? '')?.getTime() ?? NaN;
}

function isLater(text: string, other: string): boolean {
  const lead = zonedTimeOf(text) - zonedTimeOf(other);
  return Number.isNaN(lead) ? timeOf(text) > timeOf(other) + MAX_CLOCK_SKEW_MS : lead > 0;
}

function hasSpelledSender(separator: string): boolean {
  const sender = /^From (.{1,300}?) {2}[A-Z][a-z]{2} /.exec(separator)?.[1];
  return PIPERMAIL.test(separator) || wordForAt(`${sender} ()`) !== null;
}

/** Whether pipermail wrote this separator and header. An archive need not hide addresses. */
function isPipermailMail(text: string): boolean {
  return (
    (hasSpelledSender(text) || (REPEATED_SENDER.test(text) && PIPERMAIL_FIELDS.test(text))) &&
    !TRACE_FIELD.test(text)
  );
}

/** The first separator shows which program wrote the file, and so what it left unescaped. */
export function dialectOf(first: string) {
  const isFormatPatch = FORMAT_PATCH.test(first);
  const isPipermail = hasSpelledSender(first);
  const startsAsVolume = isPipermailMail(first);
  const isMboxrd = first.startsWith(MBOXRD_SEPARATOR);
  const mayLackDate = UNDATED.test(first);
  const escaped = isPipermail ? /(?<=^|\n)>(?=From )/g : /(?<=^|\n)>(?=>*From )/g;
  let current = first;
  /** Whether the program writes one sender on every separator. Undefined until that can be told. */
  let hasOneSender: boolean | undefined = isMboxrd || undefined;
  let isInVolume = isPipermail || startsAsVolume;
  /** Where delivered mails start in the current mail. Null once one was introduced, and so surely pasted. */
  let pasted: number[] | null = [];

  function fitsVolume(separator: string): boolean {
    return !isPipermail || hasSpelledSender(separator) || REPEATED_SENDER.test(separator);
  }

  function isForeignToVolume(text: string, before: string): boolean {
    if (startsAsVolume && TRACE_FIELD.test(text)) return true;
    return !fitsVolume(text) && (isIntroduced(before) || hasPlainSender(text));
  }

  /** Nobody pastes a mail before it is sent, so a later one starts an mbox that was joined to the volume. */
  function endsVolume(text: string, before: string): boolean {
    return !isIntroduced(before) && isLater(text, current);
  }

  /** A real mail can end like an introduction, so the separator must look out of place too. */
  function isPasted(text: string, before: string): boolean {
    if (isInVolume && isForeignToVolume(text, before)) return !endsVolume(text, before);
    if ((isInVolume && isPipermail) || !isIntroduced(before)) return false;
    const isForeign = senderOf(text) !== senderOf(current) && (hasOneSender || !/\n\r?\n$/.test(before));
    return isForeign || timeOf(text) < timeOf(current);
  }

  function isIntroduced(before: string): boolean {
    const text = before.trimEnd();
    return INTRODUCTION.test(text.slice(text.lastIndexOf('\n') + 1));
  }

  return {
    lineEnd: /^.*\r\n/.test(first) ? '\r\n' : '\n',
    /**
     * Call this once for each line that starts with "From ", in order. `before` is the text above it, and `offset` its
     * place in the current mail. Returns the offsets at which mails start: none, this one, or earlier ones as well.
     */
    separatorsUpTo(text: string, before: string, offset: number): number[] {
      if (text.startsWith(MBOXRD_SEPARATOR)) return [offset];
      if (FORMAT_PATCH.test(text)) return isFormatPatch && HEADER_FOLLOWS.test(text) ? [offset] : [];
      const hasForm =
        (DATED.test(text) || (UNDATED.test(text) && (mayLackDate || MOZILLA_FIELD.test(text)))) &&
        HEADER_FOLLOWS.test(text);
      if (!hasForm) return [];
      let offsets = [offset];
      if (isPasted(text, before)) {
        if (isIntroduced(before)) pasted = null;
        if (!pasted || !fitsVolume(text) || pasted.push(offset) <= MAX_PASTED) return [];
        offsets = pasted;
      }
      pasted = [];
      hasOneSender = hasOneSender !== false && senderOf(text) === senderOf(current);
      isInVolume = isInVolume ? !isForeignToVolume(text, before) : startsAsVolume && isPipermailMail(text);
      current = text;
      return offsets;
    },
    unescape(mail: Buffer): Buffer {
      if (isFormatPatch || indexOfFrom(mail, '>') < 0) return mail;
      const text = mail.toString('latin1');
      // What `export` wrote comes back whole.
      return Buffer.from((isMboxrd ? text : text.replace(OLD_SEPARATORS, '')).replace(escaped, ''), 'latin1');
    },
  };
}
