// What `import` and `follow sync` both say of their work.
import type { ImportCounts, ImportObserver } from '../archive/ingest/import.ts';
import { formatCount } from '../archive/phrases/count.ts';
import { describeHeld } from '../archive/phrases/withdrawals.ts';
import type { Progress } from '../terminal/progress.ts';
import { warn } from '../terminal/terminal.ts';

export function reportingObserver(
  progress: Progress,
  shareOf?: (read: number) => number | null,
): ImportObserver {
  const report = (message: string) => {
    progress.clear();
    warn(message);
  };
  return {
    progressed: ({ read }, share) => progress.show(read, shareOf ? shareOf(read) : (share ?? null)),
    setAside: ({ origin, reason }) => report(`set aside ${origin}: ${reason}`),
    skipped({ origin, skipped, failed }) {
      report(`skipped ${origin}: ${skipped}`);
      if (failed) process.exitCode = 1;
    },
  };
}

export function describeCounts(counts: ImportCounts, seconds: number): string {
  const outcomes = [
    `${counts.new} new`,
    `${counts.duplicate} duplicate`,
    `${counts.setAside} set aside`,
    ...(counts.removed > 0 ? [`${counts.removed} removed earlier`] : []),
    ...(counts.noArchive > 0 ? [`${counts.noArchive} not to be archived`] : []),
    ...(counts.withdrawn > 0 ? [`${counts.withdrawn} withdrawn`] : []),
    `${formatCount(counts.skippedFiles, 'file')} skipped`,
  ];
  return `${formatCount(counts.read, 'mail')} in ${seconds.toFixed(1)} s: ${outcomes.join(', ')}`;
}

export function warnOfLeftOut({ noArchive, held }: ImportCounts): void {
  if (noArchive > 0)
    warn(
      `skipped ${formatCount(noArchive, 'mail')} with "X-No-Archive: yes"; PATCHTRAIL_KEEP_NO_ARCHIVE=true takes such mail`,
    );
  if (held > 0) warn(describeHeld(held));
}
