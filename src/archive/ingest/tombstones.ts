import { hash } from 'node:crypto';
import { Header } from '../../mail/header.ts';
import { readMessageId } from '../../mail/message-id.ts';
import { withUnixLineEnds } from '../../mail/parts.ts';
import { eraseRawMails, findTombstones } from '../../store/admin/erase.ts';
import type { Database } from '../../store/schema.ts';
import { hasRows } from '../../store/admin/tables.ts';
import type { ExtractedMail } from '../index/extract.ts';

/** A hash, because a Message-ID can hold its sender's address. */
export function tombstoneOf(messageId: string): string {
  return hash('sha256', `Message-ID ${messageId}`);
}

/** Line ends do not count, since IMAP changes them. */
export function tombstoneOfBytes(raw: Buffer): string {
  return hash('sha256', withUnixLineEnds(raw));
}

/** The tombstones that would keep a mail out, as far as they can be told without parsing it. */
export function tombstonesOf(raw: Buffer): string[] {
  try {
    const messageId = readMessageId(new Header(raw));
    return [tombstoneOfBytes(raw), ...(messageId === null ? [] : [tombstoneOf(messageId)])];
  } catch {
    return [tombstoneOfBytes(raw)];
  }
}

/** Erases mail that was removed while it waited, or whose Message-ID shows only once it is parsed. */
export async function withoutRemoved(db: Database, extracts: ExtractedMail[]): Promise<ExtractedMail[]> {
  if (!(await hasRows(db, 'tombstones'))) return extracts;
  const markOf = ({ facts }: ExtractedMail) => tombstoneOf(facts.messageId);
  const found = await findTombstones(db, extracts.map(markOf));
  await eraseRawMails(
    db,
    extracts.flatMap((each) => (found.has(markOf(each)) ? each.id : [])),
  );
  return extracts.filter((each) => !found.has(markOf(each)));
}
