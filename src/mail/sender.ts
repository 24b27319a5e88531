import type { FieldName, Header } from './header.ts';
import { addressesIn, readListIds } from './list-identity.ts';
import { memoize } from './memoize.ts';
import { parseMailbox, parseMailboxes, type Person } from './person.ts';

/** How lists word a rewritten name: "Ada via dev", "Ada (via dev)" and "dev on behalf of Ada". */
const WORDINGS = [
  /^(?<name>.+?) [([]?(?:via|vía|über) (?<list>\S.*)/,
  /^(?<list>.+?) [([]?[Oo]n [Bb]ehalf [Oo]f (?<name>[^)\]]+)/,
];
const COMMENTED_WORDING = /\((?:via|vía|über) ([^()]{1,200})\)/;
/** Some lists give each sender an address of theirs, such as ada=example.org@lists.example.org. */
const EMBEDDED_ADDRESS = /^([^@]+)=(?:40)?([\w-]+(?:\.[\w-]+)+)@/;
/** Other lists only add a suffix, as in ada@example.org.INVALID. */
const INVALIDATED_ADDRESS = /^([^@]+@[\w-]+(?:\.[\w-]+)+)\.INVALID$/;
const MAX_CANDIDATES = 100;

/** The names by which a list's own fields know it, with dots for "@" as in a List-Id. Best evidence first. */
function listNames(header: Header): string[][] {
  const dotted = (fields: FieldName[]) => addressesIn(header, fields).map((each) => each.replace('@', '.'));
  // Mailing-List also names the owner, after the list.
  const posting = [...dotted(['list-post', 'x-mailing-list']), ...dotted(['mailing-list']).slice(0, 1)];
  return [posting, readListIds(header), dotted(['x-beenthere'])];
}

/** The list that an address would be the own one of, and the end of the names of those that could have made it up. */
const listsOfAddress = memoize((email) => {
  const address = email.toLowerCase();
  return {
    name: address.replace(/(?:-bounces(?:\+[^@]*)?)?@/, '.'),
    ending: EMBEDDED_ADDRESS.test(address) ? `.${address.split('@')[1]}` : null,
  };
});

function belongsTo(list: string, email: string | null): boolean {
  const { name, ending } = listsOfAddress(email ?? '');
  return list === name || (ending !== null && list.endsWith(ending));
}

function readWording(header: Header, from: Person): { name: string; list: string } | null {
  const found = WORDINGS.map((wording) => wording.exec(from.name ?? '')?.groups).find(Boolean);
  const list = found?.['list'] ?? COMMENTED_WORDING.exec(header.value('from'))?.[1];
  const name = found?.['name'] ?? from.name;
  return list && name ? { name: name.replace(/^(['"])(.*)\1$/, '$2'), list } : null;
}

/** Whether "via dev" describes the address itself, as it does dev@example.org. */
function describes(list: string, email: string | null): boolean {
  const [user, host] = email?.toLowerCase().split('@') ?? [];
  const words = list.toLowerCase().split(/[\s()[\]]+/);
  return words.some((word) => word === user || word === host || word === email) || words.join('-') === user;
}

/** From can name two addresses, as in "Ada <ada@…> <eve@…>". A mail server may have checked only the last. */
function otherAddressIn(header: Header, from: Person): string | null {
  const value = header.value('from');
  const last = /^<([^<>\s\0]+@[^<>\s\0]+)>/.exec(value.slice(value.lastIndexOf('<')))?.[1];
  return last && from.email && last.toLowerCase() !== from.email.toLowerCase() ? last : null;
}

/**
 * Returns the original sender, even if a list rewrote From. `relay` is the From address if the mail names
 * another sender and that address is not evidently the list's, or if its fields name different senders.
 */
export function readSender(header: Header): { from: Person; relay: string | null } {
  const from = parseMailbox(header.value('from'));
  const otherAddress = otherAddressIn(header, from);
  if (otherAddress !== null) return { from, relay: otherAddress };
  const validAddress = INVALIDATED_ADDRESS.exec(from.email ?? '')?.[1];
  // No mail server can check such an address, so it is only a claim.
  if (validAddress) return { from: { ...from, email: validAddress }, relay: from.email };
  const names = listNames(header);
  const isList = (email: string | null) => names.some((each) => each.some((list) => belongsTo(list, email)));
  const wording = readWording(header, from);
  const isFromList = isList(from.email) || (wording !== null && describes(wording.list, from.email));
  if (!isFromList && !wording && !header.value('x-original-from')) return { from, relay: null };

  const others = (...fields: FieldName[]) =>
    parseMailboxes(fields.flatMap((field) => header.values(field)))
      .slice(0, MAX_CANDIDATES)
      .filter(({ email }) => email && email.toLowerCase() !== from.email?.toLowerCase() && !isList(email));
  const isNamed = ({ name, email }: Person) =>
    wording ? [name, email].includes(wording.name) : !!from.name?.includes(name ?? email ?? '');
  const [, user, host] = (isFromList && EMBEDDED_ADDRESS.exec(from.email ?? '')) || [];
  const isRewritten = isFromList || wording !== null;
  const original =
    others('x-original-from').find((other) => isRewritten || isNamed(other)) ??
    (isRewritten
      ? (others('reply-to', 'cc').find(isNamed) ??
        others('x-original-sender', 'x-mailfrom')[0] ??
        (user ? { name: null, email: `${user}@${host}` } : undefined) ??
        others('reply-to').find(({ name }) => from.name !== null && (isFromList || name === null)))
      : undefined);
  if (!original && !isFromList) return { from, relay: null };

  // A sender can add list fields too, so the best kind that the mail has must agree throughout.
  const isEvident = names.find((each) => each.length > 0)?.every((list) => belongsTo(list, from.email));
  // The list passes on the fields that the sender wrote, so those that name a sender must agree with its own.
  const isDisputed = [
    ...others('x-original-from', 'x-original-sender', 'x-mailfrom'),
    ...others('reply-to', 'cc').filter(isNamed),
  ].some(({ email }) => email?.toLowerCase() !== original?.email?.toLowerCase());
  return {
    from: { name: wording?.name ?? original?.name ?? from.name, email: original?.email ?? null },
    relay: isEvident && !isDisputed ? null : from.email,
  };
}
