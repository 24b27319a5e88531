import { group } from 'd3-array';
import { loadCreditsOf, loadOtherAddresses, loadSentBy } from '../../store/read/credits.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { loadMails } from '../../store/index/messages.ts';
import { NotFound } from '../errors.ts';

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
  otherAddresses: string[];
}

/** Counts what an address has sent and is credited with. Returns null if no mail names it. */
export async function describePerson(
  { read: db }: Store,
  { email }: { email: string },
): Promise<PersonRecord | null> {
  const address = email.toLowerCase().replaceAll('\0', '');
  const [credits, sent] = [await loadCreditsOf(db, address), await loadSentBy(db, address)];
  if (!address.includes('@') || (credits.length === 0 && sent.count === 0)) return null;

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
    otherAddresses: name === null ? [] : await loadOtherAddresses(db, address, name),
    sent: sent.count,
    authored: count('authored'),
    signedOff: count('signedOff'),
    reviewed: count('reviewed'),
    acked: count('acked'),
    tested: count('tested'),
  };
}

/** Builds the search query for a person's mail, or for the patches in which they have a role. */
export function personQuery(email: string, role?: PersonRole): string {
  return `${role ? `is:patch ${PERSON_ROLES[role].toLowerCase()}` : 'person'}:"${email.replace(/["“”]/g, '')}"`;
}

/** Does what `describePerson` does for an address as a user typed it, or throws `NotFound`. */
export async function readPerson(store: Store, { email }: { email: string }): Promise<PersonRecord> {
  const person = await describePerson(store, { email: email.replace(/^<(.*)>$/, '$1') });
  if (!person) throw new NotFound(`no mail names ${email}`);
  return person;
}
