// A link's mail holds no word that a stranger chose, since anyone can cause one.
import { findInvitedToken } from '../../store/admin/tokens.ts';
import { advanceCommand, loadCommands } from '../../store/contributors/commands.ts';
import { findLink, updateLink, type LinkRow } from '../../store/contributors/links.ts';
import type { LinkPurpose } from '../../store/contributors/schema.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import type { Database } from '../../store/schema.ts';
import { HOUR_MS } from '../../store/time.ts';
import type { Sender } from '../../webhooks/sender.ts';
import { createSecret, hashSecret } from '../access/tokens.ts';
import { toMail } from '../notifications/mail.ts';
import { mailedUrl } from '../notifications/mailed-urls.ts';
import { linkUnsubscribeUrl } from '../notifications/unsubscribe.ts';
import { hasPosted } from '../people/contributors.ts';
import { isListAddress } from '../people/list-address.ts';
import { UNPROVEN } from '../phrases/authenticity.ts';
import { hasRoomFor, LIFETIME_MS } from './links.ts';

/** This is longer than a mail may take to be sent, so that one is not sent twice. */
const RETRY_MS = 90_000;

const WORDING: Record<LinkPurpose, [subject: string, ...lines: string[]]> = {
  'sign-in': ['Sign in', 'Someone asked to sign in with this address. If that was you, open this link:'],
  invite: ['You are invited', "The archive's operator has invited you. To sign in, open this link:"],
  tie: [
    'Confirm your address',
    'Someone asked to add this address to their own. If that was you, open this',
    'link in the browser in which you asked:',
  ],
  command: [
    'Confirm your command',
    'A reply from this address gave a command, but nothing proves that you sent it.',
    'To see the command and confirm it, open this link:',
  ],
};

export interface Mailing {
  sender: Sender;
  isPrivate: boolean;
  origin: string;
}

async function isEntitled(db: Database, { purpose, address }: LinkRow, isPrivate: boolean): Promise<boolean> {
  if (purpose !== 'sign-in' || (await findInvitedToken(db, address))) return true;
  return !isPrivate && hasPosted(db, address);
}

async function giveUp(db: Database, link: LinkRow, reason: string): Promise<undefined> {
  await updateLink(db, link.id, {
    due: null,
    sha256: null,
    ...(link.sent === null && { address: '', subject: '' }),
  });
  if (link.purpose === 'command')
    for (const command of await loadCommands(db, link.subject))
      if (command.status === 'unconfirmed')
        await advanceCommand(db, command, {
          status: 'refused',
          reason: `${UNPROVEN}, and ${reason}`,
        });
}

function describeLifetime(purpose: LinkPurpose): string {
  const hours = LIFETIME_MS[purpose] / HOUR_MS;
  return hours < 1 ? `${hours * 60} minutes` : `${hours} hours`;
}

/** Sends a link that is due, or decides not to. Returns why the mail server did not take it, if so. */
export async function sendLink(
  store: Store,
  id: number,
  { sender, isPrivate, origin }: Mailing,
): Promise<string | null> {
  const asked = await findLink(store.read, { id });
  if (!asked) return null;
  // All of a list's readers would get the link.
  const isAllowed =
    (await isEntitled(store.read, asked, isPrivate)) && !(await isListAddress(store, asked.address));
  const secret = createSecret();
  const link = await store.write(async (db) => {
    const [row, now] = [await findLink(db, { id }), Date.now()];
    if (!row || row.due === null || row.due > now) return undefined;
    if (!isAllowed || row.created + LIFETIME_MS[row.purpose] <= now)
      return giveUp(db, row, 'no link could be sent to confirm it');
    if (row.sent === null && !(await hasRoomFor({ db, now }, row)))
      return giveUp(db, row, 'the address has unsubscribed or has had too many links lately');
    await updateLink(db, id, { sha256: hashSecret(secret), sent: now, due: now + RETRY_MS });
    return { ...row, sent: now };
  });
  if (!link) return null;

  const [subject, ...opening] = WORDING[link.purpose];
  const closing = `It works once, within ${describeLifetime(link.purpose)}. If you do nothing, nothing happens.`;
  const text = { subject, lines: [...opening, '', mailedUrl(origin, 'link', secret), '', closing] };
  const mail = toMail(`link_${link.sent.toString(36)}`, id, text, linkUnsubscribeUrl(origin, link));
  const { error, verdict } = await sender.mail(link.address, mail);
  if (!error) await store.write((db) => updateLink(db, id, { due: null }));
  else if (verdict === 'refused')
    await store.write((db) => giveUp(db, link, 'the link to confirm it was refused'));
  return error;
}
