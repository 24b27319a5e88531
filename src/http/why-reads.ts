import { discussionLines, type Asking } from '../archive/read/discussion-lines.ts';
import { readMailText, readThreadText, type TextOptions } from '../archive/read/discussion-text.ts';
import { readCommitUrls } from '../archive/repositories/publishing.ts';
import { toQuestion } from '../archive/why/locate.ts';
import { findSimilar } from '../archive/why/similar.ts';
import { readWhy } from '../archive/why/why.ts';
import type { Store } from '../store/dialect/dialect.ts';
import type { MessageRow } from '../store/schema.ts';
import { filterOf, linksOf } from './links.ts';
import { withCommitUrls } from './pages/commit-id.tsx';
import { similarPage } from './pages/discussions-page.tsx';
import { toHtml } from './pages/send.ts';
import { whyPage } from './pages/why-page.tsx';

const SIMILAR_PER_PAGE = 20;

async function renderWhy(
  store: Store,
  { list, about, cursor }: { list: string; about: string } & TextOptions,
) {
  const why = await readWhy(store, { ...toQuestion(about), list: filterOf(list), cursor });
  const commits = [why, ...why.passed, ...why.others, ...why.fixedBy].map(({ commit }) => commit);
  const urls = await readCommitUrls(store.read, [...commits, why.revertedBy]);
  return toHtml(withCommitUrls(urls, whyPage(linksOf(list), about, why)));
}

export const WHY_READS = {
  mailText: readMailText,
  threadText: readThreadText,
  threadLines: async (store: Store, options: Parameters<typeof readThreadText>[1] & { asking: Asking }) =>
    `${discussionLines(await readThreadText(store, options), options.asking).join('\n')}\n`,
  why: readWhy,
  whyPage: renderWhy,
  similar: findSimilar,
  async similarPage(store: Store, { list, row }: { list: string; row: MessageRow }) {
    const { items } = await findSimilar(store, { list: filterOf(list), row, limit: SIMILAR_PER_PAGE });
    return toHtml(similarPage(linksOf(list), row.message_id, items));
  },
};
