import { locateFiles, type Base } from './locate.ts';
import type { MailedPatch } from './mailed.ts';
import { assessSpaceDamage, rebuildFile } from './rebuild.ts';
import { createUnwrapper } from './unwrap.ts';
import { verify } from './verify.ts';

export interface RepairedFile {
  path: string;
  /** The blob that the diff was repaired against, or null for a new file. */
  blob: string | null;
  /** The numbers, in the new file, of the added lines whose white space is a guess. */
  inferred: number[];
}

export interface Repaired {
  diff: Buffer;
  files: RepairedFile[];
  /** Whether some file came from the blob that its `index` line names, and not from the base's tree. */
  isOffTree: boolean;
}

/** Throws `Unrepairable` rather than guess a place, or give a diff that git refuses. */
export async function repairAgainst(patch: MailedPatch, base: Base): Promise<Repaired> {
  const located = await locateFiles(patch, base);
  const damage = assessSpaceDamage(located);
  const unwrap = createUnwrapper(located);
  const rebuilt = located.map((file) => ({ ...file, ...rebuildFile(file, damage, unwrap) }));
  const diff = Buffer.from(rebuilt.map(({ lines }) => `${lines.join('\n')}\n`).join(''), 'latin1');
  await verify(diff, located);
  return {
    diff,
    files: rebuilt.map(({ path, blob, inferred }) => ({ path, blob, inferred })),
    isOffTree: located.some(({ isOffTree }) => isOffTree),
  };
}
