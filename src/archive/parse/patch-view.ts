import type { PatchClues } from '../../git/bases/model.ts';
import { toAmMail } from '../../patch/am-mail.ts';
import type { Analysis } from '../../patch/analyse.ts';
import type { FileDiff } from '../../patch/diff/model.ts';
import { proseLines } from '../../patch/section.ts';
import type { Trailer } from '../../patch/trailers.ts';

/** What applying needs of a cover or a patch. */
export interface PatchView extends PatchClues {
  /** Its entry in the mbox of its series. It is empty for a cover. */
  mbox: Uint8Array;
  declared: string | null;
  prefixes: string[];
  /** Its hunks have no tab, as after a mail program made spaces of them. */
  lacksTabs: boolean;
}

/** The commit named by the line that `git format-patch --base` adds. */
export function declaredBase({ sections }: Pick<Analysis, 'sections'>): string | null {
  return /^base-commit: ([0-9a-f]{7,64})\s*$/m.exec(sections.flatMap(proseLines).join('\n'))?.[1] ?? null;
}

function blobsOf({ gitHeader, path, oldPath }: FileDiff): PatchClues['blobs'] {
  const blob = /^index (?!0+\.)([0-9a-f]{4,64})\.\./m.exec(gitHeader?.join('\n') ?? '')?.[1] ?? null;
  return [
    [oldPath ?? path, blob],
    [path, null],
  ];
}

export function toPatchView(analysis: Analysis, { trailers }: { trailers: Trailer[] }): PatchView {
  const { patch, subject } = analysis;
  return {
    mbox: patch ? toAmMail(analysis, patch, trailers, '[PATCH]') : new Uint8Array(),
    declared: declaredBase(analysis),
    prefixes: subject.prefixes,
    lacksTabs: !patch?.files.some(({ hunks }) =>
      hunks.some(({ lines }) => lines.some((line) => line.includes('\t'))),
    ),
    blobs: patch?.files.flatMap(blobsOf) ?? [],
  };
}
