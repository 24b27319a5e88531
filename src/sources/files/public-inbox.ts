import { readObjects } from '../../git/objects.ts';
import { runGit } from '../../git/process.ts';
import { MAX_MAIL_BYTES } from '../../mail/limits.ts';
import { incomingMail, type IncomingMail, type SkippedInput } from '../incoming.ts';

/**
 * The blobs of a public-inbox v2 epoch, oldest first. Each commit adds a mail as `m`, or withdraws
 * an earlier one as `d`.
 */
export async function listEpoch(gitDir: string): Promise<string[]> {
  const log = await runGit(gitDir, [
    '--git-dir=.',
    'log',
    '--all',
    '--reverse',
    '--raw',
    '--no-abbrev',
    '--no-renames',
    '--format=',
    '--',
    'm',
    'd',
  ]);
  const blobs = new Set<string>();
  for (const [, blob = '', path] of log.toString().matchAll(/ ([0-9a-f]+) [AM]\t([md])$/gm)) {
    if (path === 'm') blobs.add(blob);
    else blobs.delete(blob);
  }
  return [...blobs];
}

export async function* readEpoch(
  gitDir: string,
  blobs: string[],
): AsyncGenerator<IncomingMail | SkippedInput> {
  for await (const { name, size, content } of readObjects(gitDir, blobs, MAX_MAIL_BYTES)) {
    const origin = `${gitDir}, blob ${name}`;
    yield content
      ? incomingMail(content, size, origin)
      : { origin, skipped: 'the repository lacks this blob' };
  }
}
