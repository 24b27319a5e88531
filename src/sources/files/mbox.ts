import { MAX_MAIL_BYTES } from '../../mail/limits.ts';
import { incomingMail, MailCollector, type IncomingMail } from '../incoming.ts';
import { dialectOf, indexOfFrom } from './mbox-dialect.ts';

/** This many bytes hold a separator and the start of the header field under it. */
const LOOKAHEAD = 1024;
/** This many bytes hold the line that introduces a pasted mail. */
const LOOKBEHIND = 256;

async function* thenEnd(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer | null> {
  yield* chunks;
  yield null;
}

/** Splits an mboxo, mboxrd, pipermail or format-patch file, holding one mail at a time. */
export async function* splitMbox(chunks: AsyncIterable<Buffer>, name: string): AsyncGenerator<IncomingMail> {
  let dialect: ReturnType<typeof dialectOf> | undefined;
  let collector = new MailCollector();
  let count = 0;
  const toMail = (withSeparator: Buffer, size = withSeparator.length): IncomingMail => {
    const origin = `${name}, mail ${++count}`;
    let mail = withSeparator.subarray(withSeparator.indexOf('\n') + 1);
    if (withSeparator.length < size) return incomingMail(mail, Math.max(size, MAX_MAIL_BYTES + 1), origin);
    // The line end before the next separator belongs to the file, not the mail.
    const lineEnd = dialect?.lineEnd ?? '\n';
    if (mail.toString('latin1', mail.length - lineEnd.length) === lineEnd)
      mail = mail.subarray(0, -lineEnd.length);
    mail = dialect?.unescape(mail) ?? mail;
    return incomingMail(mail, mail.length, origin);
  };
  /** Gives the collected mails, each of which ends at one of these offsets. */
  const finish = (ends: number[]): IncomingMail[] => {
    const bytes = collector.bytes();
    if (bytes.length < collector.size) return [toMail(bytes, collector.size)];
    return ends.map((end, at) => toMail(bytes.subarray(ends[at - 1] ?? 0, end)));
  };

  let unread: Buffer = Buffer.alloc(0);
  let passed = '';
  const textBefore = (end: number) =>
    (passed + unread.toString('latin1', Math.max(0, end - LOOKBEHIND), end)).slice(-LOOKBEHIND);
  for await (const chunk of thenEnd(chunks)) {
    if (chunk) unread = Buffer.concat([unread, chunk]);
    const decidable = chunk ? unread.length - LOOKAHEAD : unread.length;
    if (decidable <= 0) continue;
    dialect ??= dialectOf(unread.toString('latin1', 0, LOOKAHEAD));
    let taken = 0;
    for (let at = -1; (at = indexOfFrom(unread, '\n', at + 1)) >= 0 && at < decidable;) {
      const text = unread.toString('latin1', at + 1, at + LOOKAHEAD);
      const ends = dialect.separatorsUpTo(text, textBefore(at + 1), collector.size + at + 1 - taken);
      if (ends.length === 0) continue;
      collector.add(unread.subarray(taken, at + 1));
      yield* finish(ends);
      collector = new MailCollector();
      taken = at + 1;
    }
    collector.add(unread.subarray(taken, decidable));
    passed = textBefore(decidable);
    unread = unread.subarray(decidable);
  }
  if (collector.size > 0) yield* finish([collector.size]);
}
