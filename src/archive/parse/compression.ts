import { promisify } from 'node:util';
import {
  brotliCompress,
  brotliCompressSync,
  brotliDecompressSync,
  constants,
  inflateRawSync,
} from 'node:zlib';

const compressInThread = promisify(brotliCompress);
/** Below this, handing a mail to another thread costs more than compressing it. */
const LARGE_MAIL_BYTES = 256 * 1024;
const MIN_CHUNK_BYTES = 1024;
/** The output buffer is sized for mail that was compressed by this factor. */
const EXPECTED_RATIO = 4;
/** The quickest level takes half the time of DEFLATE's, and 6% more bytes. */
const PARAMETERS = { [constants.BROTLI_PARAM_QUALITY]: 0, [constants.BROTLI_PARAM_LGWIN]: 18 };
/** Formats 1 and 2 stored raw DEFLATE, which cannot start with this byte. */
const BROTLI_MARK = Buffer.of(0xff);

export async function compress(raw: Buffer): Promise<Buffer> {
  const chunkSize = Math.min(MIN_CHUNK_BYTES + (raw.length >> 1), LARGE_MAIL_BYTES);
  const options = { params: PARAMETERS, chunkSize };
  const isLarge = raw.length >= LARGE_MAIL_BYTES;
  return Buffer.concat([
    BROTLI_MARK,
    isLarge ? await compressInThread(raw, options) : brotliCompressSync(raw, options),
  ]);
}

/** With `isStart`, it decompresses as much of a mail as the first part of its compressed bytes holds. */
export function decompress(compressed: Uint8Array, { isStart = false } = {}): Buffer {
  const chunkSize = Math.max(MIN_CHUNK_BYTES, EXPECTED_RATIO * compressed.length);
  const until = (finishFlush: number) => (isStart ? { chunkSize, finishFlush } : { chunkSize });
  return compressed[0] === BROTLI_MARK[0]
    ? brotliDecompressSync(compressed.subarray(1), until(constants.BROTLI_OPERATION_FLUSH))
    : inflateRawSync(compressed, until(constants.Z_SYNC_FLUSH));
}
