import { text } from 'node:stream/consumers';
import { BadInput } from '../archive/errors.ts';
import { requireMail } from '../archive/read/mail.ts';
import { describeLikeness } from '../archive/search/discussion-row.ts';
import { findSimilar } from '../archive/why/similar.ts';
import { printJson, printLines, warn } from '../terminal/terminal.ts';
import { toLines } from './discussions.ts';
import { withExistingStore } from './with-store.ts';
import { requireListName } from '../archive/read/lists.ts';

export default async function similar(
  typedId: string | undefined,
  { json, ...options }: { list?: string; limit: number; json?: boolean },
): Promise<void> {
  const id = typedId === '-' ? undefined : typedId;
  if (id === undefined && process.stdin.isTTY)
    throw new BadInput(
      'expected a Message-ID, or a diff on standard input, as in "git diff | patchtrail similar"',
    );
  const diff = id === undefined ? await text(process.stdin) : undefined;
  await withExistingStore(async (store) => {
    await requireListName(store, options.list);
    const row = id === undefined ? undefined : await requireMail(store.read, id);
    const { items } = await findSimilar(store, { ...options, diff, row });
    if (json) for (const item of items) await printJson(item);
    else if (items.length === 0) warn('no patch in the archive is like this one');
    else await printLines(items.map((item) => toLines(item, describeLikeness(item)).join('\n')).join('\n\n'));
  });
}
