import { hash } from 'node:crypto';
import type { FileDiff } from './model.ts';
import { DEV_NULL } from './paths.ts';

const SHA1_BYTES = 20;

/** Returns a diff's git header. For a diff from another tool, it builds the header that git would write. */
export function gitHeaderOf({ gitHeader, path, change }: FileDiff): string[] {
  return (
    gitHeader ?? [
      `diff --git a/${path} b/${path}`,
      ...(change === 'added' ? ['new file mode 100644'] : []),
      ...(change === 'deleted' ? ['deleted file mode 100644'] : []),
      `--- ${change === 'added' ? DEV_NULL : `a/${path}`}`,
      `+++ ${change === 'deleted' ? DEV_NULL : `b/${path}`}`,
    ]
  );
}

/** Most files fit in this, and so need no buffer of their own. */
const scratch = Buffer.allocUnsafe(256 * 1024);
const MAX_BYTES_PER_CHARACTER = 3;

function hashWithoutWhiteSpace(text: string, encoding: BufferEncoding): Buffer {
  const fits = text.length * MAX_BYTES_PER_CHARACTER <= scratch.length;
  const bytes = fits ? scratch : Buffer.from(text, encoding);
  const end = fits ? scratch.write(text, encoding) : bytes.length;
  let length = 0;
  for (let at = 0; at < end; at++) {
    const byte = bytes[at] ?? 0;
    if (byte > 0x20 || !(byte === 0x20 || byte === 0x09 || byte === 0x0a || byte === 0x0d)) {
      bytes[length++] = byte;
    }
  }
  // Asking for a Buffer would allocate it outside the pool, which takes as long as the hash.
  return Buffer.from(hash('sha1', bytes.subarray(0, length), 'binary'), 'binary');
}

/**
 * The id that `git patch-id --stable` gives: the sum of a hash for each file, so that their order
 * does not matter. `encoding` turns the lines back into the bytes that were sent.
 */
export function patchId(files: FileDiff[], encoding: 'utf8' | 'latin1' = 'utf8'): string {
  const sum = Buffer.alloc(SHA1_BYTES);
  let hashed: string[] = [];
  const addToSum = () => {
    // git reads a line only as far as a NUL, which decoded text never holds.
    const lines = encoding === 'utf8' ? hashed : hashed.map((line) => line.split('\0', 1)[0]);
    const digest = hashWithoutWhiteSpace(lines.join(''), encoding);
    for (let at = 0, carry = 0; at < SHA1_BYTES; at++, carry >>= 8) {
      carry += (sum[at] ?? 0) + (digest[at] ?? 0);
      sum[at] = carry & 0xff;
    }
    hashed = [];
  };

  files.forEach((file, at) => {
    // git skips the line after a binary file, and hashes a file that has no hunks together with
    // the next file. The id only matches if this code does the same.
    const header = gitHeaderOf(file).slice(files[at - 1]?.binary ? 1 : 0);
    hashed.push(header.filter((line) => !line.startsWith('index ')).join(''));
    if (file.binary) hashed.push(file.oldBlob ?? '', file.newBlob ?? '');
    for (const hunk of file.hunks) {
      for (const line of hunk.lines) if (line[0] !== '\\') hashed.push(line);
    }
    if (file.binary || (file.hunks.length > 0 && at < files.length - 1)) addToSum();
  });
  addToSum();
  return sum.toString('hex');
}
