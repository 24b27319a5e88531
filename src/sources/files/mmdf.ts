import type { Chunks } from '../chunks.ts';
import { incomingMail, MailCollector, type IncomingMail } from '../incoming.ts';
import { startsMbox } from './mbox-dialect.ts';

const MARK = '\x01'.repeat(4);
const MAX_SEPARATOR_BYTES = 1024;

export function startsMmdf(text: string): boolean {
  return text.startsWith(`${MARK}\n`) || text.startsWith(`${MARK}\r\n`);
}

/** Gives the bytes of the file, with null for each line of four Ctrl-A. */
async function* piecesOf(chunks: Chunks): AsyncGenerator<Buffer | null> {
  const delimiter = new RegExp(`(?<=^|\n)${MARK}\r?\n`);
  let [held, isLineStart] = ['', true];
  for await (const chunk of chunks) {
    const text = held + chunk.toString('latin1');
    const lineStart = text.lastIndexOf('\n') + 1;
    // The next chunk may complete a delimiter.
    held =
      (lineStart > 0 || isLineStart) && `${MARK}\r`.startsWith(text.slice(lineStart))
        ? text.slice(lineStart)
        : '';
    const whole = text.slice(0, text.length - held.length);
    const pieces = (isLineStart ? whole : `-${whole}`).split(delimiter);
    for (const [at, piece] of pieces.entries()) {
      if (at > 0) yield null;
      yield Buffer.from(at === 0 && !isLineStart ? piece.slice(1) : piece, 'latin1');
    }
    if (whole !== '') isLineStart = whole.endsWith('\n');
  }
  yield null;
}

/** Splits an MMDF mailbox, in which each mail stands between two delimiters and nothing is escaped. */
export async function* splitMmdf(chunks: Chunks, name: string): AsyncGenerator<IncomingMail> {
  let [collector, count] = [new MailCollector(), 0];
  for await (const piece of piecesOf(chunks)) {
    if (piece) {
      collector.add(piece);
      continue;
    }
    const [bytes, { size }] = [collector.bytes(), collector];
    collector = new MailCollector();
    const start = bytes.toString('latin1', 0, MAX_SEPARATOR_BYTES);
    if (size === start.length && start.trim() === '') continue;
    // Mutt and Python write an mbox's separator too.
    const skip = startsMbox(start) ? start.indexOf('\n') + 1 : 0;
    yield incomingMail(
      bytes.subarray(skip),
      bytes.length < size ? size : size - skip,
      `${name}, mail ${++count}`,
    );
  }
}
