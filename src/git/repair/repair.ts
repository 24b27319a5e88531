import { locateFiles, type Base, type LocatedFile } from './locate.ts';
import type { MailedPatch } from './mailed.ts';
import { REMEDIES, Unrepairable, type Alignment } from './model.ts';
import { assessSpaceDamage, rebuildFile } from './rebuild.ts';
import { createUnwrapper } from './unwrap.ts';
import { verify } from './verify.ts';

export interface RepairedFile {
  path: string;
  /** The blob that the diff was repaired against, or null for a new file. */
  blob: string | null;
  /** The numbers, in the new file, of the added lines whose white space is a guess. */
  inferred: number[];
  /** What else was done to its hunks, in words. */
  notes: string[];
}

export interface Repaired {
  diff: Buffer;
  files: RepairedFile[];
  /** Whether some file came from the blob that its `index` line names, and not from the base's tree. */
  isOffTree: boolean;
}

/** A line that was cut anywhere looks like a line and a remark, so only the blob's id can show that joining was right. */
function checkCuts({ path, alignments, mailed, newBlob }: LocatedFile & { newBlob: string }): void {
  const cut = alignments.findIndex(({ remedies }) => remedies.includes('cuts'));
  if (cut >= 0 && !(mailed.diff.newBlob && newBlob.startsWith(mailed.diff.newBlob)))
    throw new Unrepairable(
      `in ${path}, hunk ${cut + 1} fits nowhere, since it holds lines that are not of the diff`,
    );
}

/** Where a reply has remarks between the lines, what looks like the tail of an added line may be one more. */
function checkRemarks(files: LocatedFile[]): void {
  const alignments = files.flatMap((file) => file.alignments);
  const joinsLines = ({ steps }: Alignment) =>
    steps.some(({ sign, mailed }) => sign === '+' && mailed.includes('\n'));
  if (alignments.some(({ remedies }) => remedies.includes('remarks')) && alignments.some(joinsLines))
    throw new Unrepairable('the remarks between its lines cannot be told from wrapped lines');
}

const notesOn = ({ alignments }: LocatedFile) =>
  alignments.flatMap(({ remedies }, at) => remedies.map((remedy) => `hunk ${at + 1}: ${REMEDIES[remedy]}`));

/** Throws `Unrepairable` rather than guess a place, or give a diff that git refuses. */
export async function repairAgainst(patch: MailedPatch, base: Base): Promise<Repaired> {
  const located = await locateFiles(patch, base);
  checkRemarks(located);
  const damage = assessSpaceDamage(located);
  const unwrap = createUnwrapper(located);
  const rebuilt = located.map((file) => ({ ...file, ...rebuildFile(file, damage, unwrap) }));
  rebuilt.forEach(checkCuts);
  const diff = Buffer.from(rebuilt.map(({ lines }) => `${lines.join('\n')}\n`).join(''), 'latin1');
  await verify(diff, located, await base.repository.objectFormat());
  return {
    diff,
    files: rebuilt.map((file) => ({
      path: file.path,
      blob: file.blob,
      inferred: file.inferred,
      notes: notesOn(file),
    })),
    isOffTree: located.some(({ isOffTree }) => isOffTree),
  };
}
