import { reindex } from '../archive/admin/reindex.ts';
import { formatCount } from '../archive/phrases/count.ts';
import { withProgress } from '../terminal/progress.ts';
import { printLines } from '../terminal/terminal.ts';
import { withExtractor } from './with-extractor.ts';
import { requireArchive } from './with-store.ts';

export default async function reindexArchive(): Promise<void> {
  await requireArchive();
  const mails = await withExtractor((store, extract) =>
    withProgress((show) => reindex(store, extract, show)),
  );
  await printLines(`Indexed ${formatCount(mails, 'mail')} again`);
}
