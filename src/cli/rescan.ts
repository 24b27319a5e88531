import { rescanMailboxes } from '../archive/admin/rescan.ts';
import { printLines } from '../terminal/terminal.ts';
import { withExistingStore } from './with-store.ts';

export default async function rescan(name: string | undefined): Promise<void> {
  const names = await withExistingStore((store) => rescanMailboxes(store, name));
  await printLines(...names.map((each) => `${each} will be read again at its next poll`));
}
