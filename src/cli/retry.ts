import { retrySetAside } from '../archive/admin/reindex.ts';
import { formatCount } from '../archive/phrases/count.ts';
import { countRows } from '../store/ingest/pending.ts';
import { printLines } from '../terminal/terminal.ts';
import { withExtractor } from './with-extractor.ts';
import { requireArchive } from './with-store.ts';

export default async function retry(): Promise<void> {
  await requireArchive();
  await withExtractor(async (store, extract) => {
    const tried = await retrySetAside(store, extract);
    await printLines(
      `Tried ${formatCount(tried, 'mail')} again; ${await countRows(store.read, 'set_aside')} still set aside`,
    );
  });
}
