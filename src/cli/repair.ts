import { repairPatch } from '../archive/landing/repair.ts';
import { requireMail } from '../archive/read/mail.ts';
import { printBytes, printJson } from './terminal.ts';
import { withExistingStore } from './with-store.ts';

export default async function repair(
  messageId: string,
  { json, ...options }: { base?: string; directory?: string; json?: boolean },
): Promise<void> {
  const repaired = await withExistingStore(async (store) =>
    repairPatch(store, { ...options, row: await requireMail(store.read, messageId) }),
  );
  const diff = Buffer.from(repaired.diff);
  await (json ? printJson({ ...repaired, diff: diff.toString() }) : printBytes(diff));
}
