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

function withoutWhiteSpace(bytes: Buffer): Buffer {
  let length = 0;
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at] ?? 0;
    if (byte > 0x20 || !(byte === 0x20 || byte === 0x09 || byte === 0x0a || byte === 0x0d)) {
      bytes[length++] = byte;
    }
  }
  return bytes.subarray(0, length);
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
    const bytes = withoutWhiteSpace(Buffer.from(lines.join(''), encoding));
    let carry = 0;
    hash('sha1', bytes, 'buffer').forEach((byte, at) => {
      carry += (sum[at] ?? 0) + byte;
      sum[at] = carry & 0xff;
      carry >>= 8;
    });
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
