/** A leaf of the MIME tree. Its transfer encoding is decoded, and its bytes are otherwise unchanged. */
export interface Part {
  type: string;
  name: string | null;
  charset: string | undefined;
  /** Whether its Content-Disposition is "attachment". */
  attached: boolean;
  flowed: { deleteSpace: boolean } | null;
  bytes: Buffer;
  /** Whether it is one of the mails of a multipart/digest. */
  inDigest?: boolean;
  /** The attached mail that it was taken from. */
  enclosure?: Part | undefined;
  /** Whether pipermail had scrubbed it from the mail. Pipermail leaves the addresses in such a file as they are. */
  isRestored?: boolean;
}

export function isAttachment(part: Part): boolean {
  return part.attached || part.name !== null || !/^text\/(?:plain|html)$/.test(part.type);
}

export function crlfToLf(bytes: Buffer): Buffer {
  return Buffer.from(bytes.toString('latin1').replaceAll('\r\n', '\n'), 'latin1');
}

/**
 * Converts CRLF to LF if the first header line ends in CRLF, which shows that transport added the CRs. In
 * a mail with an LF header, any CRs belong to a patched file and are kept.
 */
export function withUnixLineEnds(raw: Buffer): Buffer {
  return raw[raw.indexOf(0x0a) - 1] === 0x0d ? crlfToLf(raw) : raw;
}
