import { promisify } from 'node:util';
import { deflateRaw, inflateRawSync } from 'node:zlib';

const deflate = promisify(deflateRaw);

/** Level 3 takes a quarter less time than the default, for 4% more bytes. */
export function pack(raw: Buffer): Promise<Buffer> {
  return deflate(raw, { level: 3, chunkSize: Math.max(1024, Math.min(raw.length, 1024 * 1024)) });
}

export function unpack(deflated: Uint8Array): Buffer {
  return inflateRawSync(deflated);
}
