// What a mailed link does when its button is pressed.
import { findInvitedToken } from '../../store/admin/tokens.ts';
import { advanceCommand, loadCommands, markUnread } from '../../store/contributors/commands.ts';
import type { LinkRow } from '../../store/contributors/links.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import type { Database } from '../../store/schema.ts';
import { replaceSession, resumeSession } from '../access/sessions.ts';
import { hashSecret } from '../access/tokens.ts';
import { tie } from '../contributors/addresses.ts';
import { deadLink, requireLink, spendLink } from '../contributors/links.ts';
import { Forbidden } from '../errors.ts';
import { loadAddressesOf } from '../people/contributors.ts';
import { inTransaction } from '../transaction.ts';
import { carryOutCommands } from './carry-out.ts';
import { readCommandRecords } from './records.ts';

export interface Opening {
  key: string;
  /** The browser's cookie, which may be that of no session. */
  session: string;
  isPrivate: boolean;
}

/** Finds a link that would work in this browser, and changes nothing. */
export async function inspectLink(
  db: Database,
  { key, session }: Opening,
  now = Date.now(),
): Promise<LinkRow> {
  const link = await requireLink(db, key, now);
  // A link that was sent late outlasts its commands, whose page by then says that they were refused.
  if (link.purpose === 'command') {
    const commands = await readCommandRecords(db, link.subject, now);
    if (!commands.some(({ status }) => status === 'unconfirmed')) throw deadLink();
  }
  const current = await resumeSession(db, session, now);
  if (link.session !== null) {
    if (!current || link.session !== hashSecret(session))
      throw new Forbidden('this link works only in the browser that asked for it, while that is signed in');
  } else if (current?.address && !(await loadAddressesOf(db, current.address)).includes(link.address))
    throw new Forbidden('this link was sent to someone else; if the address is yours too, sign out first');
  return link;
}

/** Uses a link up. `secret` is that of the session which it started, if any. */
export async function openLink(store: Store, opening: Opening): Promise<{ link: LinkRow; secret?: string }> {
  const opened = await inTransaction(store, async (tx) => {
    const { db, now } = tx;
    const link = await inspectLink(db, opening, now);
    const { purpose, address, subject } = link;
    await spendLink(db, link);
    if (purpose === 'tie') await tie(db, subject, address);
    else if (purpose === 'command') {
      for (const command of await loadCommands(db, subject))
        if (command.status === 'unconfirmed') await advanceCommand(db, command, { status: 'ready' });
      // The job finishes them if this process cannot.
      await markUnread(db, [{ message_id: subject, due: now }]);
    } else {
      const token = await findInvitedToken(db, address);
      if (purpose === 'invite' ? token?.name !== subject : opening.isPrivate && !token) throw deadLink();
      return {
        link,
        secret: await replaceSession(tx, { token: token?.id ?? null, address }, opening.session),
      };
    }
    return { link };
  });
  if (opened.link.purpose === 'command') await carryOutCommands(store, opened.link.subject);
  return opened;
}
