import { streamGit } from './process.ts';

export interface GitObject {
  name: string;
  type?: string;
  size: number;
  /** The first `maxBytes` of the object, or null if the repository lacks it. */
  content: Buffer | null;
}

/** git would otherwise keep all that it has read of a pack in memory, and an epoch's pack can have a gigabyte. */
const SMALL_WINDOWS = ['-c', 'core.packedGitWindowSize=16m', '-c', 'core.packedGitLimit=64m'];

/** Reads many objects through one git process, in the order of their names. */
export async function* readObjects(
  gitDir: string,
  names: string[],
  maxBytes: number,
  location = '--git-dir=.',
): AsyncGenerator<GitObject> {
  const input = names.map((name) => `${name}\n`);
  const output = streamGit(gitDir, [location, ...SMALL_WINDOWS, 'cat-file', '--batch', '--buffer'], {
    input,
  });
  let unread: Buffer = Buffer.alloc(0);
  const refill = async () => {
    const next = await output.next();
    if (next.done) throw new Error(`git cat-file ended before it had printed every object in ${gitDir}`);
    unread = unread.length > 0 ? Buffer.concat([unread, next.value]) : next.value;
  };

  try {
    for (const name of names) {
      while (!unread.includes('\n')) await refill();
      const heading = unread.toString('utf8', 0, unread.indexOf('\n'));
      unread = unread.subarray(unread.indexOf('\n') + 1);
      const [, type, digits = -1] = /^[0-9a-f]+ (\w+) (\d+)$/.exec(heading) ?? [];
      const size = Number(digits);
      if (size < 0) {
        yield { name, size: 0, content: null };
        continue;
      }
      const pieces: Buffer[] = [];
      // A newline follows the content.
      for (let taken = 0; taken <= size;) {
        if (unread.length === 0) await refill();
        const piece = unread.subarray(0, size + 1 - taken);
        if (taken < maxBytes) pieces.push(piece);
        taken += piece.length;
        unread = unread.subarray(piece.length);
      }
      yield { name, type, size, content: Buffer.concat(pieces, Math.min(size, maxBytes)) };
    }
  } finally {
    await output.return(undefined);
  }
}
