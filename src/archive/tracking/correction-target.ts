// Finds the mail or commit that a correction names, as people paste it.
import { normaliseMessageId } from '../../mail/message-id.ts';
import { readPastedCommit, readPastedMessageIds } from '../../query/reference.ts';
import { findByMessageIds } from '../../store/index/messages.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { BadInput, NotFound } from '../errors.ts';
import { readCommit } from '../landing/commit-record.ts';
import { mailNotFound } from '../read/mail.ts';
import { MAX_LENGTH, requireText } from './validate.ts';

/** Looks up a mail by its Message-ID, or by a link to it in any archive. */
export async function requirePastedMail(db: Database, typed: string): Promise<MessageRow> {
  requireText('the Message-ID or link', typed, MAX_LENGTH.url);
  const pasted = readPastedMessageIds(typed);
  const readings = [normaliseMessageId(typed), ...pasted];
  const known = new Map((await findByMessageIds(db, new Set(readings))).map((row) => [row.message_id, row]));
  const [row] = readings.flatMap((id) => known.get(id) ?? []);
  if (row) return row;
  const likeliest = pasted.find((id) => id.includes('@'));
  if (!likeliest && typed.includes('/'))
    throw new BadInput(`expected a Message-ID or a link that holds one, got "${typed}"`);
  throw mailNotFound(likeliest ?? normaliseMessageId(typed));
}

/** Gives the full id of a commit that is named by its id, or by a link to it in any forge. */
export async function requirePastedCommit(db: Database, typed: string): Promise<string> {
  requireText('the commit id or link', typed, MAX_LENGTH.url);
  const id = readPastedCommit(typed);
  if (!id)
    throw new BadInput(
      `expected a commit id of at least 7 hex digits or a link that holds one, got "${typed}"`,
    );
  const found = await readCommit(db, id).catch((error: unknown) => {
    throw error instanceof NotFound
      ? new BadInput(`${error.message}; "patchtrail repo sync" reads new commits`)
      : error;
  });
  return found.commit;
}
