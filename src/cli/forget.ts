// The commands that erase for good.
import { asError } from 'catch-unknown';
import { endRedaction, listRedactions, redact as redactAll } from '../archive/admin/redact.ts';
import { findRemovable, removeMail } from '../archive/admin/remove.ts';
import { BadInput } from '../archive/errors.ts';
import { formatCount } from '../archive/phrases/count.ts';
import type { Store } from '../store/dialect/dialect.ts';
import { printItems } from '../terminal/listing.ts';
import { printLines, warn } from '../terminal/terminal.ts';
import { findQueryMatches, printMails, type ModerationOptions } from './moderated-mail.ts';
import { withExtractor } from './with-extractor.ts';
import { requireArchive, withExistingStore } from './with-store.ts';

type Options = ModerationOptions & { quick?: boolean };

const EXAMPLES_SHOWN = 20;

async function scrub(store: Store, { quick, dryRun }: Options, done: string, remedy: string): Promise<void> {
  if (quick || dryRun) return;
  await store.scrub().catch((error: unknown) => {
    throw new Error(
      `the mail is ${done}, but the file may keep traces: ${asError(error).message}. To clear them, run ${remedy}`,
      { cause: error },
    );
  });
}

export async function remove(
  typedIds: string[],
  options: Options & { setAside?: number[]; withdrawn?: boolean; hidden?: boolean },
): Promise<void> {
  const { query, setAside, withdrawn, hidden = false } = options;
  if (typedIds.length === 0 && query === undefined && !setAside && !withdrawn && !hidden)
    throw new BadInput('give a Message-ID, --query, --hidden, --withdrawn, or --set-aside with a number');
  await withExistingStore(async (store) => {
    const matches = await findQueryMatches(store, options);
    const found = await findRemovable(store.read, typedIds, matches?.ids ?? [], hidden);
    if (options.dryRun) return printMails(found, options, 'Removed');
    const copies = await removeMail(
      store,
      [...typedIds, ...found.map(({ messageId }) => messageId)],
      options,
    );
    await printLines(`Removed ${formatCount(copies, 'stored mail')}`);
    await scrub(store, options, 'removed', '"patchtrail remove" again with any removed Message-ID');
  });
}

const someOf = (texts: string[]) =>
  texts.slice(0, EXAMPLES_SHOWN).join(' | ') + (texts.length > EXAMPLES_SHOWN ? ' | …' : '');

export async function redact(people: string[], options: Options): Promise<void> {
  await requireArchive();
  await withExtractor(async (store, extract) => {
    const { items, spellings, otherAddresses, keptIds } = await redactAll(store, extract, people, options);
    await printMails(items, options, 'Redacted');
    if (spellings.length > 0) warn(`found as: ${someOf(spellings)}`);
    if (otherAddresses.length > 0)
      warn(
        `these addresses stand beside the name, and stay unless you give them too: ${someOf(otherAddresses)}`,
      );
    if (keptIds.length > 0)
      warn(
        `it stays in the Message-ID of ${formatCount(keptIds.length, 'mail')}; remove those, and redact again: ${someOf(keptIds)}`,
      );
    await scrub(store, options, 'redacted', 'this command again');
  });
}

export async function list(options: { json?: boolean }): Promise<void> {
  const rows = await withExistingStore((store) => listRedactions(store.read));
  await printItems(rows, options, 'Nothing is redacted.', ({ id, text, date }) => ({
    ID: id,
    SINCE: date,
    TEXT: text,
  }));
}

export async function end(id: number): Promise<void> {
  await withExistingStore((store) => endRedaction(store, id));
  await printLines('Later mail keeps it again. What was redacted stays so.');
}
