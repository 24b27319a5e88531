// Mail that a source failed to send. The cursor moves past it, and it is asked for again until it comes or is gone.
import type { MailboxRow } from '../../store/durable-schema.ts';
import { loadMailbox, saveMailbox } from '../../store/ingest/mailboxes.ts';
import type { Database } from '../../store/schema.ts';
import { HOUR_MS } from '../../store/time.ts';

const FIRST_DELAY_MS = 2000;
/** Each try can cost the connection, so tries become rare. */
const LONGEST_DELAY_MS = HOUR_MS;
/** With this many, the fault is the server's and not a mail's, and the cursor waits. */
const MAX_UNSENT = 100;

export interface UnsentMail {
  position: number;
  reason: string;
  tries: number;
  due: number;
}

export function unsentOf(mailbox: MailboxRow | undefined): UnsentMail[] {
  return JSON.parse(mailbox?.unsent ?? '[]') as UnsentMail[];
}

async function changeUnsent(db: Database, name: string, change: (mails: UnsentMail[]) => UnsentMail[]) {
  await saveMailbox(db, name, { unsent: JSON.stringify(change(unsentOf(await loadMailbox(db, name)))) });
}

export function addUnsent(db: Database, name: string, position: number, reason: string, now: number) {
  return changeUnsent(db, name, (mails) => {
    if (mails.length >= MAX_UNSENT)
      throw new Error(`${reason}; ${MAX_UNSENT} earlier mails were not sent either`);
    return [...mails, { position, reason, tries: 1, due: now + FIRST_DELAY_MS }];
  });
}

export function postponeUnsent(db: Database, name: string, mail: UnsentMail, now: number) {
  const due = now + Math.min(FIRST_DELAY_MS * 2 ** mail.tries, LONGEST_DELAY_MS);
  return changeUnsent(db, name, (mails) =>
    mails.map((each) => (each.position === mail.position ? { ...each, tries: mail.tries + 1, due } : each)),
  );
}

export function removeUnsent(db: Database, name: string, position: number) {
  return changeUnsent(db, name, (mails) => mails.filter((each) => each.position !== position));
}
