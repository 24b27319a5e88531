import type { Asking } from '../archive/read/discussion-lines.ts';
import { TEXT_PAGE, type DiscussionText, type TextOptions } from '../archive/read/discussion-text.ts';
import { askCheckoutFirst } from '../archive/why/checkout.ts';
import { toQuestion } from '../archive/why/locate.ts';
import { whyLines } from '../archive/why/why-lines.ts';
import { explain, type Why } from '../archive/why/why.ts';
import type { Store } from '../store/dialect/dialect.ts';
import { printJson, printLines } from '../terminal/terminal.ts';
import { withExistingStore } from './with-store.ts';
import { requireListName } from '../archive/read/lists.ts';

interface Options {
  list?: string;
  diffs?: boolean;
  json?: boolean;
}

export const ASKING: Asking = { next: '', diffs: 'add --diffs', history: 'use show --revisions' };

/** A command prints a whole discussion, since its reader has a pager. */
export async function readAllPages<Page>(
  read: (options: Pick<TextOptions, 'cursor' | 'size'>) => Promise<Page>,
  textOf: (page: Page) => DiscussionText,
): Promise<Page> {
  const first = await read({ size: TEXT_PAGE.MOST });
  for (const all = textOf(first); all.next;) {
    const { items, ...rest } = textOf(await read({ size: TEXT_PAGE.MOST, cursor: all.next }));
    Object.assign(all, rest, { items: all.items.concat(items) });
  }
  return first;
}

async function print(read: (options: TextOptions) => Promise<Why>, { json, diffs }: Options): Promise<void> {
  const answer = await readAllPages(
    (page) => read({ ...page, diffs }),
    ({ discussion }) => discussion,
  );
  await (json ? printJson(answer) : printLines(whyLines(answer, ASKING).join('\n')));
}

export async function printWhy(store: Store, typed: string, options: Options): Promise<void> {
  const question = { ...toQuestion(typed), list: options.list, isOperator: true };
  const findings = await askCheckoutFirst(store, process.cwd(), question);
  await print((page) => explain(store, findings, { ...page, list: options.list }), options);
}

export default async function why(
  typed: string,
  { server, ...options }: Options & { server?: string },
): Promise<void> {
  if (server !== undefined) {
    const { askServer } = await import('./why-server.ts');
    return print(await askServer(server, { ...toQuestion(typed), list: options.list }), options);
  }
  await withExistingStore(async (store) => {
    await requireListName(store, options.list);
    await printWhy(store, typed, options);
  });
}
