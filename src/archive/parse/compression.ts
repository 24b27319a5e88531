import { promisify } from 'node:util';
import { constants, deflateRaw, deflateRawSync, inflateRawSync } from 'node:zlib';

const deflate = promisify(deflateRaw);
/** Below this, handing a mail to another thread costs more than compressing it. */
const LARGE_MAIL_BYTES = 256 * 1024;
const MIN_CHUNK_BYTES = 1024;
/** The output buffer is sized for mail that was compressed by this factor. */
const EXPECTED_RATIO = 4;

/** Compresses at the quickest level, which takes about 6% more bytes than the default. */
export async function compress(raw: Buffer): Promise<Buffer> {
  // Nearly all mail shrinks to this, and the result keeps its whole buffer alive.
  const expectedBytes = MIN_CHUNK_BYTES + Math.floor(raw.length / 2.5);
  const options = { level: 1, memLevel: 9, chunkSize: Math.min(expectedBytes, LARGE_MAIL_BYTES) };
  return raw.length < LARGE_MAIL_BYTES ? deflateRawSync(raw, options) : deflate(raw, options);
}

export function decompress(deflated: Uint8Array): Buffer {
  return inflateRawSync(deflated, { chunkSize: Math.max(MIN_CHUNK_BYTES, EXPECTED_RATIO * deflated.length) });
}

/** Decompresses as much of a mail as the first part of its compressed bytes holds. */
export function decompressStart(start: Uint8Array): Buffer {
  return inflateRawSync(start, {
    chunkSize: Math.max(MIN_CHUNK_BYTES, EXPECTED_RATIO * start.length),
    finishFlush: constants.Z_SYNC_FLUSH,
  });
}
