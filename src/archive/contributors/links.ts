// The one way to prove an address: a link that is mailed to it. Asking for one only notes the wish, alike for every
// address. A job decides whether to send it, and only then is its secret made.
import { isPlainAddress } from '../../mail/notification.ts';
import {
  countLinks,
  deleteOldLinks,
  findLink,
  loadLinksTo,
  updateLink,
  type LinkRow,
} from '../../store/contributors/links.ts';
import type { LinkPurpose } from '../../store/contributors/schema.ts';
import type { Database } from '../../store/schema.ts';
import { DAY_MS, HOUR_MS } from '../../store/time.ts';
import { createSecret, hashSecret, parseEmail } from '../access/tokens.ts';
import { BadInput, NotFound, TooMany } from '../errors.ts';
import type { Writing } from '../settle/subscriber.ts';

/** Someone waits for the first two, though a mail server may make them wait. The others come unasked. */
export const LIFETIME_MS: Record<LinkPurpose, number> = {
  'sign-in': HOUR_MS / 2,
  tie: HOUR_MS / 2,
  command: DAY_MS,
  invite: 3 * DAY_MS,
};
/** Each purpose counts apart, so that forged commands cannot keep anyone from signing in. */
const SENT_LIMITS = { toAddressPerHour: 3, toAddressPerDay: 10, perHour: 200 };
const ASKED_PER_HOUR = { byClient: 10, byAll: 10_000 };
/** For this long, a link's mail can unsubscribe, and an address that did so gets no link. */
export const STOP_MS = 30 * DAY_MS;

export function parseRecipient(typed: string): string {
  const address = parseEmail(typed);
  if (!isPlainAddress(address))
    throw new BadInput(`expected a plain address such as ada@example.org, got "${typed}"`);
  return address;
}

interface Wish extends Pick<LinkRow, 'purpose' | 'address' | 'subject'> {
  /** The secret of the only session in which the link is to work. */
  session?: string;
  client?: string;
}

export async function askForLink({ db, now }: Pick<Writing, 'db' | 'now'>, wish: Wish): Promise<void> {
  const hashed = (text?: string) => (text === undefined ? null : hashSecret(text));
  const row = { ...wish, session: hashed(wish.session), client: hashed(wish.client) };
  await deleteOldLinks(db, { unsent: now - HOUR_MS, sent: now - STOP_MS });
  const { asked, byClient } = await countLinks(db, now - HOUR_MS, row);
  if (byClient >= ASKED_PER_HOUR.byClient)
    throw new TooMany('you have asked for too many links; try again in an hour');
  if (asked >= ASKED_PER_HOUR.byAll && wish.purpose !== 'invite')
    throw new TooMany('too many links have been asked for; try again in an hour');
  await db
    .insertInto('mailed_links')
    .values({ ...row, created: now, due: now, stop_key: createSecret() })
    .execute();
}

/** Whether the limits allow one more link to an address. An operator's invitation has none. */
export async function hasRoomFor(
  { db, now }: Pick<Writing, 'db' | 'now'>,
  { address, purpose }: Pick<LinkRow, 'address' | 'purpose'>,
): Promise<boolean> {
  if (purpose === 'invite') return true;
  const earlier = await loadLinksTo(db, address);
  const within = (period: number) =>
    earlier.filter((link) => link.purpose === purpose && (link.sent ?? 0) > now - period).length;
  return (
    !earlier.some(({ stopped }) => (stopped ?? 0) > now - STOP_MS) &&
    within(HOUR_MS) < SENT_LIMITS.toAddressPerHour &&
    within(DAY_MS) < SENT_LIMITS.toAddressPerDay &&
    (await countLinks(db, now - HOUR_MS, { client: null, purpose })).sent < SENT_LIMITS.perHour
  );
}

export const deadLink = () => new NotFound('this link has been used or has expired; ask for a new one');

export async function requireLink(db: Database, secret: string, now: number): Promise<LinkRow> {
  const link = await findLink(db, { sha256: hashSecret(secret) });
  if (!link || (link.sent ?? 0) + LIFETIME_MS[link.purpose] <= now) throw deadLink();
  return link;
}

export const spendLink = (db: Database, { id }: LinkRow) => updateLink(db, id, { sha256: null, due: null });
