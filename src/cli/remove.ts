import { asError } from 'catch-unknown';
import { removeMail } from '../archive/admin/remove.ts';
import { BadInput } from '../archive/errors.ts';
import { formatCount } from '../archive/phrases/count.ts';
import { printLines } from '../terminal/terminal.ts';
import { requireArchive, withStore } from './with-store.ts';

export default async function remove(
  messageIds: string[],
  options: { setAside?: number[]; withdrawn?: boolean; quick?: boolean },
): Promise<void> {
  if (messageIds.length === 0 && !options.setAside && !options.withdrawn)
    throw new BadInput('give a Message-ID, --withdrawn, or --set-aside with a number');
  await requireArchive();
  await withStore(async (store) => {
    const copies = await removeMail(store, messageIds, options);
    await printLines(`Removed ${formatCount(copies, 'stored mail')}`);
    if (options.quick) return;
    await store.scrub().catch((error: unknown) => {
      throw new Error(
        `the mail is removed, but the file may keep traces: ${asError(error).message}. To clear them, run "patchtrail remove" again with any removed Message-ID`,
        { cause: error },
      );
    });
  });
}
