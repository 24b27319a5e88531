import { importMail } from '../archive/ingest/import.ts';
import { formatCount } from '../archive/phrases/count.ts';
import { fileSource } from '../sources/files/file-source.ts';
import { Inputs } from '../sources/files/inputs.ts';
import { Progress } from './progress.ts';
import { printJson, printLines, warn } from './terminal.ts';
import { withExtractor } from './with-extractor.ts';

export default async function importPaths(
  paths: string[],
  options: { list: string; json?: boolean; notify?: boolean },
): Promise<void> {
  const inputs = await Inputs.find(paths);
  const progress = new Progress();
  const report = (message: string) => {
    progress.clear();
    warn(message);
  };
  await withExtractor(async (store, extract) => {
    const counts = await importMail(
      store,
      extract,
      fileSource(inputs),
      { list: options.list, notify: options.notify ?? false },
      {
        progressed: ({ read }) => progress.show(read, inputs.shareOf(read)),
        setAside: ({ origin, reason }) => report(`set aside ${origin}: ${reason}`),
        skipped({ origin, skipped, failed }) {
          report(`skipped ${origin}: ${skipped}`);
          if (failed) process.exitCode = 1;
        },
      },
    );
    progress.clear();
    if (counts.read === 0) process.exitCode = 1;
    const outcome = `${counts.new} new, ${counts.duplicate} duplicate, ${counts.setAside} set aside, ${counts.removed > 0 ? `${counts.removed} removed earlier, ` : ''}${formatCount(counts.skippedFiles, 'file')} skipped`;
    await (options.json
      ? printJson(counts)
      : printLines(
          `Read ${formatCount(counts.read, 'mail')} in ${progress.seconds.toFixed(1)} s: ${outcome}`,
        ));
  });
}
