import { MAX_MAIL_BYTES } from '../../mail/limits.ts';
import { MBOXRD_SEPARATOR } from '../../mail/mboxrd.ts';
import { incomingMail, MailCollector, type IncomingMail } from '../incoming.ts';

/** This many bytes hold a separator and the start of the header field under it. */
const LOOKAHEAD = 1024;
const DATED =
  /^From .{0,300}\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? +(?:[A-Z][a-z]{2} +\d|\d\d? [A-Z]).{0,20}\d:\d\d.{0,60}\r?\n/;
const UNDATED = /^From \S{0,300} ?\r?\n/;
const FORMAT_PATCH = /^From [0-9a-f]{40,64} Mon Sep 17 00:00:00 2001/;
const PIPERMAIL = /^From \S+ at \S+ /;
const FIELD_ON_SECOND_LINE = /^.*\r?\n[!-9;-~]+:/;

export function startsMbox(text: string): boolean {
  return DATED.test(text) || (UNDATED.test(text) && FIELD_ON_SECOND_LINE.test(text));
}

/** The first separator shows which program wrote the file, and so what it left unescaped. */
function dialectOf(first: string) {
  const isFormatPatch = FORMAT_PATCH.test(first);
  const isPipermail = PIPERMAIL.test(first);
  const mayLackDate = UNDATED.test(first);
  const escaped = isPipermail ? /(?<=^|\n)>(?=From )/g : /(?<=^|\n)>(?=>*From )/g;
  return {
    lineEnd: /^.*\r\n/.test(first) ? '\r\n' : '\n',
    isSeparator(text: string): boolean {
      if (text.startsWith(MBOXRD_SEPARATOR)) return true;
      if (FORMAT_PATCH.test(text) && !isFormatPatch) return false;
      return (DATED.test(text) || (mayLackDate && UNDATED.test(text))) && FIELD_ON_SECOND_LINE.test(text);
    },
    unescape(mail: Buffer): Buffer {
      if (isFormatPatch || !mail.includes('>From ')) return mail;
      return Buffer.from(mail.toString('latin1').replace(escaped, ''), 'latin1');
    },
  };
}

async function* thenEnd(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer | null> {
  yield* chunks;
  yield null;
}

/** Splits an mboxo, mboxrd, pipermail or format-patch file, holding one mail at a time. */
export async function* splitMbox(chunks: AsyncIterable<Buffer>, name: string): AsyncGenerator<IncomingMail> {
  let dialect: ReturnType<typeof dialectOf> | undefined;
  let collector = new MailCollector();
  let count = 0;
  const finish = (): IncomingMail => {
    const withSeparator = collector.bytes();
    const origin = `${name}, mail ${++count}`;
    let mail = withSeparator.subarray(withSeparator.indexOf('\n') + 1);
    if (withSeparator.length < collector.size)
      return incomingMail(mail, Math.max(collector.size, MAX_MAIL_BYTES + 1), origin);
    // The line end before the next separator belongs to the file, not the mail.
    const lineEnd = dialect?.lineEnd ?? '\n';
    if (mail.toString('latin1', mail.length - lineEnd.length) === lineEnd)
      mail = mail.subarray(0, -lineEnd.length);
    mail = dialect?.unescape(mail) ?? mail;
    return incomingMail(mail, mail.length, origin);
  };

  let unread: Buffer = Buffer.alloc(0);
  for await (const chunk of thenEnd(chunks)) {
    if (chunk) unread = Buffer.concat([unread, chunk]);
    const decidable = chunk ? unread.length - LOOKAHEAD : unread.length;
    if (decidable <= 0) continue;
    dialect ??= dialectOf(unread.toString('latin1', 0, LOOKAHEAD));
    let taken = 0;
    for (let at = -1; (at = unread.indexOf('\nFrom ', at + 1)) >= 0 && at < decidable;) {
      if (!dialect.isSeparator(unread.toString('latin1', at + 1, at + LOOKAHEAD))) continue;
      collector.add(unread.subarray(taken, at + 1));
      yield finish();
      collector = new MailCollector();
      taken = at + 1;
    }
    collector.add(unread.subarray(taken, decidable));
    unread = unread.subarray(decidable);
  }
  if (collector.size > 0) yield finish();
}
