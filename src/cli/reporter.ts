import { listHasMail } from '../archive/read/lists.ts';
import { addReporter, listReporters, removeReporter } from '../archive/tracking/reporters.ts';
import { printItems } from '../terminal/listing.ts';
import { printJson, printLines, warn } from '../terminal/terminal.ts';
import { withExistingStore } from './with-store.ts';

export async function add(
  address: string,
  options: { list: string; by: string; json?: boolean },
): Promise<void> {
  const added = await withExistingStore(async (store) => {
    if (!(await listHasMail(store, options.list))) warn(`the list "${options.list}" has no mail yet`);
    return addReporter(store, { list: options.list, address }, options.by);
  });
  if (options.json) return printJson(added);
  await printLines(
    `On ${added.list}, ${added.address} can report landings. Patches that are now reported: ${added.changed}`,
  );
}

export async function list(options: { list?: string; json?: boolean }): Promise<void> {
  const reporters = await withExistingStore((store) => listReporters(store.read, options.list));
  await printItems(reporters, options, 'There are no reporters.', (each) => ({
    LIST: each.list ?? '(every list)',
    ADDRESS: each.address,
    BY: each.by,
    DATE: each.date,
  }));
}

export async function remove(address: string, options: { list: string }): Promise<void> {
  const removed = await withExistingStore((store) => removeReporter(store, { list: options.list, address }));
  await printLines(`Removed ${removed.address}. Patches that are no longer reported: ${removed.changed}`);
}
