// Decides which mail is archived, and says of the rest what would take it.
import { bodyOffset, Header } from '../../mail/header.ts';
import { identifyLists, readListIds, type ListIdentity } from '../../mail/list-identity.ts';
import { readMessageId } from '../../mail/message-id.ts';
import type { IncomingMail } from '../../sources/incoming.ts';
import { findByMessageIds } from '../../store/index/messages.ts';
import { loadSkippedMails, saveSkippedMails } from '../../store/ingest/skipped-mails.ts';
import type { Database } from '../../store/schema.ts';
import { toIso } from '../phrases/time.ts';
import type { Transaction } from '../transaction.ts';

export interface ScreeningRules {
  /** Only mail of these lists is archived, since a mailbox can also hold private mail. */
  lists: ListIdentity[];
  /** Whether to archive mail that says `X-No-Archive: yes`. */
  keepsNoArchive?: boolean;
  /** The lists' own software hands the mail over as a post, so its header need not name them. */
  isPost?: boolean;
}

export type SkippedMail = Pick<IncomingMail, 'raw' | 'origin'> & { reason: string };

/** The value may be folded onto the next line. */
const NO_ARCHIVE_FIELD = /(?:^|\n)x-no-archive[ \t]*:(?:[ \t]|\r?\n[ \t])*"?yes\b/i;
const MAX_NOTED_LENGTH = 200;

export function asksNotToBeArchived(raw: Buffer): boolean {
  return NO_ARCHIVE_FIELD.test(raw.toString('latin1', 0, bodyOffset(raw)));
}

/** Returns the lists to archive a mailbox's or a mail server's mail under, or the reason to skip it. */
export function screenMail(
  raw: Buffer,
  { lists, keepsNoArchive, isPost }: ScreeningRules,
): string[] | string {
  try {
    const named = identifyLists(new Header(raw), lists);
    const found = isPost && named === 'not-list-mail' ? lists.map(({ name }) => name) : named;
    return typeof found !== 'string' && !keepsNoArchive && asksNotToBeArchived(raw) ? 'no-archive' : found;
  } catch {
    // It cannot be shown to be list mail, so it may be private.
    return 'unreadable-header';
  }
}

/** Nothing is kept of mail that may be private or hold a password, and no words of mail that wants no archive. */
function identify({ raw, reason }: SkippedMail) {
  const cut = (text?: string | null) => text?.replaceAll('\0', '').slice(0, MAX_NOTED_LENGTH) || null;
  try {
    const header = new Header(raw);
    const [listId] = readListIds(header);
    if (reason === 'no-archive') return { message_id: cut(readMessageId(header)) };
    if (reason !== 'not-list-mail' || !listId) return {};
    return {
      message_id: cut(readMessageId(header)),
      list_id: cut(listId),
      subject: cut(header.text('subject')),
    };
  } catch {
    return {};
  }
}

export function noteSkipped({ db, now }: Transaction, source: string, mails: SkippedMail[]): Promise<void> {
  return saveSkippedMails(
    db,
    mails.map((mail) => ({
      source,
      origin: mail.origin,
      reason: mail.reason,
      created: now,
      ...identify(mail),
    })),
  );
}

function remedyFor(reason: string, listId: string | null): string | null {
  if (reason === 'no-archive') return 'set PATCHTRAIL_KEEP_NO_ARCHIVE=true';
  if (reason !== 'not-list-mail') return null;
  return listId
    ? `add ${listId} to PATCHTRAIL_LIST_IDS, or to a list's "ids" in the settings file`
    : `add the list's address to PATCHTRAIL_LIST_ADDRESSES, or to a list's "addresses" in the settings file`;
}

export async function listSkippedMail(db: Database) {
  const all = await loadSkippedMails(db);
  const taken = await findByMessageIds(db, new Set(all.flatMap(({ message_id }) => message_id ?? [])));
  // Another list's mail may be here as a cross-post, while that list is still skipped.
  const wasTaken = ({ reason, message_id }: (typeof all)[number]) =>
    reason === 'no-archive' && taken.some((row) => row.message_id === message_id);
  return all
    .filter((row) => !wasTaken(row))
    .map(({ source, origin, reason, message_id, list_id, subject, created }) => ({
      source,
      origin,
      reason,
      messageId: message_id,
      listId: list_id,
      subject,
      date: toIso(created),
      /** The setting that would take it, if there is one. */
      remedy: remedyFor(reason, list_id),
    }));
}
