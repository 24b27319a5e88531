import { linesOf, readWholeFile, type Side } from '../../archive/bases/whole-file.ts';
import { NotFound, Unprocessable } from '../../archive/errors.ts';
import { readAnalysis } from '../../archive/read/mail.ts';
import type { Analysis } from '../../patch/analyse.ts';
import { widen } from '../../patch/diff/widen.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import type { MessageRow } from '../../store/schema.ts';
import { linksOf } from '../links.ts';
import { toSentence } from './components.tsx';
import { MAX_FILE_LINES } from './diff-view.tsx';
import { filePage } from './file-page.tsx';
import { toHtml } from './send.ts';
import type { Widened } from './widening.tsx';

export async function readWidened(
  store: Store,
  row: MessageRow,
  analysis: Analysis,
  asked: Widened,
): Promise<Widened> {
  try {
    const { diff, content } = await readWholeFile(store, row, analysis, asked.file - 1, 'before');
    const rows = widen(diff, linesOf(content), asked.context === 'all' ? Infinity : Number(asked.context));
    if (!rows) return { ...asked, refusal: 'The hunks do not follow each other in the file.' };
    if (rows.length <= MAX_FILE_LINES) return { ...asked, rows };
    return {
      ...asked,
      refusal: `A page shows at most ${MAX_FILE_LINES.toLocaleString('en')} lines of a file.`,
    };
  } catch (error) {
    if (!(error instanceof NotFound || error instanceof Unprocessable)) throw error;
    return { ...asked, refusal: toSentence(error.message) };
  }
}

async function renderFile(
  store: Store,
  { list, row, file, side }: { list: string; row: MessageRow; file: number; side: Side },
) {
  const analysis = await readAnalysis(store.read, row.id);
  const props = {
    links: linksOf(list),
    messageId: row.message_id,
    title: analysis.subject.title,
    file,
    side,
  };
  return toHtml(filePage(props, await readWholeFile(store, row, analysis, file - 1, side)));
}

export const FILE_READS = {
  filePage: renderFile,
  file: async (store: Store, { row, index, side }: { row: MessageRow; index: number; side: Side }) =>
    (await readWholeFile(store, row, await readAnalysis(store.read, row.id), index, side)).content,
};
