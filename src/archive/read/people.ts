import { group } from 'd3-array';
import { loadCreditsOf, loadOtherAddresses, loadSentBy } from '../../store/read/credits.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { loadMails } from '../../store/index/messages.ts';
import { NotFound } from '../errors.ts';
import { loadAliases } from '../people/aliases.ts';
import { isListAddress } from '../people/list-address.ts';

/** What a person can have done, and the search prefix that finds it. */
export const PERSON_ROLES = {
  authored: 'Author',
  signedOff: 'Signed-off-by',
  reviewed: 'Reviewed-by',
  acked: 'Acked-by',
  tested: 'Tested-by',
} as const;
export type PersonRole = keyof typeof PERSON_ROLES;

export interface PersonRecord extends Record<PersonRole | 'sent', number> {
  email: string;
  name: string | null;
  /** The addresses that the aliases join, `email` included. All of them are counted. */
  addresses: string[];
  otherAddresses: string[];
}

/** Counts what a person has sent and is credited with. Returns null if no mail names them, or for a list. */
export async function describePerson(
  store: Store,
  { email }: { email: string },
): Promise<PersonRecord | null> {
  const address = email.toLowerCase().replaceAll('\0', '');
  if (!address.includes('@') || (await isListAddress(store, address))) return null;
  const db = store.read;
  const addresses = await findAddresses(store, address);
  const [credits, sent] = [await loadCreditsOf(db, addresses), await loadSentBy(db, addresses)];
  if (credits.length === 0 && sent.count === 0) return null;

  const [latest] = await loadMails(db, 'id', sent.latest === null ? [] : [sent.latest]);
  const spellings = [
    ...group(
      credits.flatMap(({ name }) => name ?? []),
      (name) => name,
    ).values(),
  ];
  const count = (role: PersonRole) =>
    new Set(credits.filter((credit) => credit.role === PERSON_ROLES[role]).map(({ message }) => message))
      .size;
  const name = spellings.sort((a, b) => b.length - a.length)[0]?.[0] ?? latest?.facts.from.name ?? null;
  return {
    email: address,
    name,
    addresses,
    otherAddresses: name === null ? [] : await loadOtherAddresses(db, address, name),
    sent: sent.count,
    authored: count('authored'),
    signedOff: count('signedOff'),
    reviewed: count('reviewed'),
    acked: count('acked'),
    tested: count('tested'),
  };
}

/** All addresses of the person who has this one. */
export async function findAddresses(store: Store, address: string): Promise<string[]> {
  return (await loadAliases(store.read)).addressesOf(address);
}

function anyOf(addresses: string[]): string {
  const quoted = addresses.map((address) => `"${address.replace(/["“”]/g, '')}"`).join(' OR ');
  return addresses.length > 1 ? `(${quoted})` : quoted;
}

/** The query for a person's mail, or for the patches in which they have a role. Only a role needs every address. */
export function personQuery(addresses: string | string[], role?: PersonRole): string {
  return `${role ? `is:patch ${PERSON_ROLES[role].toLowerCase()}` : 'person'}:${anyOf([addresses].flat())}`;
}

export function sentByQuery(addresses: string[]): string {
  return `from:${anyOf(addresses)}`;
}

/** The query for the series that a person sent, or wrote a patch of. */
export function ownWorkQuery(addresses: string[]): string {
  return `${sentByQuery(addresses)} OR author:${anyOf(addresses)}`;
}

/** Does what `describePerson` does for an address as a user typed it, or throws `NotFound`. */
export async function readPerson(store: Store, { email }: { email: string }): Promise<PersonRecord> {
  const address = email.replace(/^<(.*)>$/, '$1').toLowerCase();
  const person = await describePerson(store, { email: address });
  if (person) return person;
  const isList = await isListAddress(store, address);
  throw new NotFound(
    isList ? `the address ${address} is a list's, and not a person's` : `no mail names ${email}`,
  );
}
