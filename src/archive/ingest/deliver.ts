// Takes one live mail from a mail server, which keeps it until it is told that the mail is safe.
import { index } from 'd3-array';
import { withoutEnvelope, withoutFromLine } from '../../mail/envelope.ts';
import { splitFields } from '../../mail/fields.ts';
import { bodyOffset } from '../../mail/header.ts';
import { describeOversize, MAX_HEADER_BYTES, MAX_MAIL_BYTES } from '../../mail/limits.ts';
import { defineList, findListAt, type ListIdentity } from '../../mail/list-identity.ts';
import { isFlaggedAsSpam } from '../../mail/spam.ts';
import type { IncomingMail } from '../../sources/incoming.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { loadListNames, loadListRows } from '../../store/read/lists.ts';
import type { Token } from '../access/tokens.ts';
import { BadInput, Forbidden, NotFound } from '../errors.ts';
import type { Indexer } from './indexer.ts';
import { takeIn } from './intake.ts';
import { screenMail, type ScreeningRules } from './screen.ts';

export interface Delivery {
  /** The lists that the mail is now stored for. */
  lists: string[];
  /** Why it was left out, if it was. */
  skipped?: string;
}

export const NOT_LIST_MAIL = "the mail's header names no list that is archived here";

/** The lists of the settings, and those that the archive has already or that the operator names or has described. */
export async function loadKnownLists(
  store: Store,
  configured: ListIdentity[],
  named: string[] = [],
): Promise<ListIdentity[]> {
  const lists = new Map(configured.map((list) => [list.name, list]));
  const described = index(await loadListRows(store.read), ({ name }) => name);
  const names = new Set([
    ...lists.keys(),
    ...(await loadListNames(store.read)),
    ...described.keys(),
    ...named,
  ]);
  return [...names].map((name) => {
    const list = lists.get(name) ?? defineList(name);
    const address = described.get(name)?.address;
    return address ? { ...list, addresses: [...list.addresses, address] } : list;
  });
}

/** Mailman offers an archiver all of its lists, even private ones, so a list is never created for it. */
export async function requireListAt(
  store: Store,
  configured: ListIdentity[],
  address: string,
  token: Token,
): Promise<ListIdentity> {
  const list = findListAt(address, await loadKnownLists(store, configured, token.lists ?? []));
  if (!list) throw new NotFound(`no list that is archived here has the address "${address}"`);
  if (token.lists && !token.lists.includes(list.name))
    throw new Forbidden(`the token is limited to ${token.lists.join(', ')}, and the list is ${list.name}`);
  return list;
}

function readMail({ raw: given, size }: IncomingMail): Buffer {
  if (size > MAX_MAIL_BYTES) throw new BadInput(describeOversize(size));
  const raw = withoutFromLine(given);
  if (bodyOffset(raw) > MAX_HEADER_BYTES)
    throw new BadInput(`the header is over the limit of ${MAX_HEADER_BYTES} bytes`);
  if (!splitFields(raw)[0]?.name)
    throw new BadInput(`expected a mail, got ${size === 0 ? 'nothing' : 'text without a header'}`);
  return withoutEnvelope(raw);
}

/**
 * Returns once the mail is committed, or was left out by the rules. Throws `BadInput` for what can never be taken;
 * after any other error the mail should come again. The origin is stored, so it must not name the recipient.
 */
export async function deliverMail(
  store: Store,
  indexer: Indexer,
  mail: IncomingMail,
  rules: ScreeningRules,
): Promise<Delivery> {
  const raw = readMail(mail);
  const { origin } = mail;
  const found = screenMail(raw, rules);
  const batch = { mails: [{ raw, size: raw.length, origin, position: 1 }], skipped: [], position: 1 };
  await takeIn(store, [batch], {
    name: origin,
    indexer,
    screen: () =>
      typeof found === 'string'
        ? found
        : { lists: found, isNews: true, isVerifiable: true, isHeld: isFlaggedAsSpam(raw) },
    afterCommit() {},
  });
  return typeof found === 'string' ? { lists: [], skipped: found } : { lists: found };
}
