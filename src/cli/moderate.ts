import { BadInput } from '../archive/errors.ts';
import { blockSender, listBlocks, unblockSender } from '../archive/moderation/blocks.ts';
import { hideMail, unhideMail } from '../archive/moderation/hide.ts';
import { readModerations } from '../archive/moderation/history.ts';
import {
  discardCopies,
  readWithheld,
  readWithheldRaw,
  releaseCopies,
  type WithheldStatus,
} from '../archive/moderation/withheld.ts';
import { printItems } from '../terminal/listing.ts';
import { printBytes, printLines } from '../terminal/terminal.ts';
import { findQueryMatches, printMails, type ModerationOptions } from './moderated-mail.ts';
import { withReindexing } from './with-reindexing.ts';
import { withExistingStore } from './with-store.ts';

interface Listing {
  limit: number;
  json?: boolean;
}

/** The CLI has the archive itself, and so sees every list. */
const OPERATOR = 'operator';

function requireOneKind(messageIds: string[], other: unknown, options: string): void {
  if (messageIds.length > 0 === (other !== undefined))
    throw new BadInput(
      `expected either Message-IDs or ${options}, got ${other === undefined ? 'neither' : 'both'}`,
    );
}

export async function hide(messageIds: string[], options: ModerationOptions): Promise<void> {
  requireOneKind(messageIds, options.query, '--query');
  const { items, entry } = await withExistingStore(async (store) =>
    hideMail(store, (await findQueryMatches(store, options)) ?? messageIds, options),
  );
  await printMails(items, options, 'Hid');
  if (entry !== null) process.stderr.write(`To take this back, run: patchtrail unhide --entry ${entry}\n`);
}

export async function unhide(messageIds: string[], options: ModerationOptions & { entry?: number }) {
  const { query, entry } = options;
  requireOneKind(messageIds, query ?? entry, '--query or --entry');
  const which = query !== undefined ? { query } : entry !== undefined ? { entry } : messageIds;
  await printMails(
    (await withReindexing((store) => unhideMail(store, which, options))).items,
    options,
    'Unhid',
  );
}

export async function release(copies: number[], options: ModerationOptions): Promise<void> {
  await printMails(
    (await withReindexing((store) => releaseCopies(store, copies, options))).items,
    options,
    'Released',
  );
}

export async function discard(copies: number[], options: ModerationOptions): Promise<void> {
  const { items } = await withExistingStore((store) => discardCopies(store, copies, options));
  await printMails(items, options, 'Discarded');
}

export async function listWithheld(status: WithheldStatus, options: Listing): Promise<void> {
  const { items, next } = await withExistingStore((store) =>
    readWithheld(store.read, OPERATOR, status, options),
  );
  await printItems(items, options, `No mail is ${status}.`, (mail) => ({
    COPY: mail.copy,
    RECEIVED: mail.received,
    LIST: mail.lists.join(),
    FROM: mail.from,
    'MESSAGE-ID': mail.messageId,
    SUBJECT: mail.subject,
  }));
  if (next !== null) process.stderr.write('There is more; --limit shows it.\n');
}

export async function showWithheld(copy: number): Promise<void> {
  await printBytes(await withExistingStore((store) => readWithheldRaw(store.read, OPERATOR, copy)));
}

export async function addBlock(typed: string, options: ModerationOptions): Promise<void> {
  const { sender, list } = await withExistingStore((store) =>
    blockSender(store, { ...options, sender: typed }, options),
  );
  await printLines(
    `Mail from ${sender} to ${list ?? 'any list'} is withheld from now on. What is archived stays until you hide it.`,
  );
}

export async function removeBlock(sender: string, options: ModerationOptions): Promise<void> {
  await withExistingStore((store) => unblockSender(store, { ...options, sender }, options));
  await printLines('The block has ended. "patchtrail withheld list blocked" shows what it withheld.');
}

export async function showBlocks(options: Listing): Promise<void> {
  const blocks = await withExistingStore((store) => listBlocks(store.read, OPERATOR));
  await printItems(blocks, options, 'No sender is blocked.', ({ sender, list, by, date }) => ({
    SENDER: sender,
    LIST: list ?? 'all',
    BY: by,
    DATE: date,
  }));
}

export async function showHistory(options: Listing): Promise<void> {
  const { items } = await withExistingStore((store) => readModerations(store.read, OPERATOR, options));
  await printItems(items, options, 'Nothing has been moderated.', ({ entry, date, by, text, note }) => ({
    ENTRY: entry,
    DATE: date,
    BY: by,
    WHAT: note === null ? text : `${text}: ${note}`,
  }));
}
