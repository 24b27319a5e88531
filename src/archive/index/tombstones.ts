import { hash } from 'node:crypto';
import { Header } from '../../mail/header.ts';
import { readMessageId } from '../../mail/message-id.ts';
import { withUnixLineEnds } from '../../mail/parts.ts';
import { hasRows } from '../../store/admin/tables.ts';
import { findTombstones } from '../../store/admin/tombstones.ts';
import { deleteWithOwned } from '../../store/delete.ts';
import type { Database } from '../../store/schema.ts';
import type { ExtractedMail } from '../parse/extract.ts';

/** A tombstone keeps removed mail out. It is a hash, because a Message-ID can hold its sender's address. */
export function tombstoneOf(messageId: string): string {
  return hash('sha256', `Message-ID ${messageId}`);
}

/** The tombstone of a mail that cannot be parsed. It ignores line ends, since IMAP changes them. */
export function tombstoneOfBytes(raw: Buffer): string {
  return hash('sha256', withUnixLineEnds(raw));
}

/** Returns the tombstones that would keep a mail out, judging by its bytes and header alone. */
export function tombstonesOf(raw: Buffer): string[] {
  try {
    const messageId = readMessageId(new Header(raw));
    return [tombstoneOfBytes(raw), ...(messageId === null ? [] : [tombstoneOf(messageId)])];
  } catch {
    return [tombstoneOfBytes(raw)];
  }
}

/** Erases mail that was removed while pending, or whose Message-ID is known only after parsing. Returns the rest. */
export async function eraseTombstoned<Mail extends ExtractedMail>(
  db: Database,
  extracts: Mail[],
): Promise<Mail[]> {
  if (!(await hasRows(db, 'tombstones'))) return extracts;
  const tombstoneOfExtract = ({ facts }: ExtractedMail) => tombstoneOf(facts.messageId);
  const found = await findTombstones(db, extracts.map(tombstoneOfExtract));
  await deleteWithOwned(
    db,
    'copy',
    extracts.flatMap((each) => (found.has(tombstoneOfExtract(each)) ? each.id : [])),
  );
  return extracts.filter((each) => !found.has(tombstoneOfExtract(each)));
}
