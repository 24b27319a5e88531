import { chooseCopy, listCopies, requireCopy } from '../archive/admin/copies.ts';
import { readRaw, requireMail } from '../archive/read/mail.ts';
import { formatPerson } from '../mail/person.ts';
import { printBytes, printJson, printLines, table } from '../terminal/terminal.ts';
import { withExtractor } from './with-extractor.ts';
import { requireArchive } from './with-store.ts';

export default async function copies(
  messageId: string,
  { choose, raw, json }: { choose?: number; raw?: number; json?: boolean },
): Promise<void> {
  await requireArchive();
  await withExtractor(async (store, extract) => {
    if (raw !== undefined) {
      await requireCopy(store.read, await requireMail(store.read, messageId), raw);
      return printBytes(await readRaw(store.read, raw));
    }
    if (choose !== undefined) await chooseCopy(store, extract, messageId, choose);
    const all = await listCopies(store, extract, messageId);
    if (json) for (const each of all) await printJson(each);
    else
      await printLines(
        ...table(
          all.map(({ copy, shown, sameContent, received, from, subject }) => [
            String(copy),
            shown ? 'shown' : sameContent ? 'same' : 'different',
            received,
            from ? formatPerson(from) : '',
            subject ?? '',
          ]),
        ),
      );
  });
}
