import { promisify } from 'node:util';
import { constants, deflateRaw, deflateRawSync, inflateRawSync } from 'node:zlib';

const deflate = promisify(deflateRaw);
/** Below this, handing a mail to another thread costs more than compressing it. */
const LARGE_MAIL_BYTES = 256 * 1024;

/** The quickest level, which takes about 6% more bytes than the default. */
export async function compress(raw: Buffer): Promise<Buffer> {
  const options = { level: 1, chunkSize: Math.max(1024, Math.min(raw.length, LARGE_MAIL_BYTES)) };
  return raw.length < LARGE_MAIL_BYTES ? deflateRawSync(raw, options) : deflate(raw, options);
}

export function decompress(deflated: Uint8Array): Buffer {
  return inflateRawSync(deflated, { chunkSize: Math.max(1024, 4 * deflated.length) });
}

/** As much of a mail as the start of its packed form holds. */
export function decompressStart(start: Uint8Array): Buffer {
  return inflateRawSync(start, {
    chunkSize: Math.max(1024, 4 * start.length),
    finishFlush: constants.Z_SYNC_FLUSH,
  });
}
