import { bodyOffset } from '../mail/header.ts';
import { MAX_HEADER_BYTES, MAX_MAIL_BYTES } from '../mail/limits.ts';

export interface IncomingMail {
  /** The whole mail, or only its header when `size` is over the limit. */
  raw: Buffer;
  size: number;
  /** Where an operator can find it again. */
  origin: string;
  /** A purge is noticed by the origin, so it replaces that of an earlier receipt of the same bytes. */
  canBePurged?: boolean;
}

export interface SkippedInput {
  origin: string;
  skipped: string;
  /** The file broke off or could not be opened, so mail in it may be missing. */
  failed?: boolean;
}

/** Wraps a mail's bytes. Of a mail over the size limit, only the header is kept. */
export function incomingMail(start: Buffer, size: number, origin: string): IncomingMail {
  if (size <= MAX_MAIL_BYTES) return { raw: start, size, origin };
  const head = start.subarray(0, MAX_HEADER_BYTES);
  return { raw: Buffer.from(head.subarray(0, bodyOffset(head))), size, origin };
}

/** Gathers one mail from pieces, and stops holding them once it is over the limit. */
export class MailCollector {
  private pieces: Buffer[] = [];
  size = 0;

  add(piece: Buffer): void {
    if (this.size <= MAX_MAIL_BYTES) this.pieces.push(piece);
    this.size += piece.length;
  }

  bytes(): Buffer {
    const [first] = this.pieces;
    if (first?.length === this.size && this.size <= MAX_MAIL_BYTES) return first;
    return Buffer.concat(this.pieces, this.size > MAX_MAIL_BYTES + 2 ? MAX_HEADER_BYTES : undefined);
  }
}
