import { withoutStrayEncoding, type FieldName, type Header } from './header.ts';
import { memoize } from './memoize.ts';
import { parseMailbox, parseMailboxes } from './person.ts';

/** The name of a mailing list, and the header values that identify its mail. */
export interface ListIdentity {
  name: string;
  /** Each is a whole List-Id, or the part of one before its first dot. */
  ids: string[];
  /** Posting addresses. */
  addresses: string[];
}

export type SkipReason = 'not-list-mail' | 'list-notice';

const BUILT_IN: ListIdentity[] = [
  {
    name: 'openib-general',
    ids: ['ofa-general', 'general.lists.openfabrics.org'],
    addresses: ['openib-general@openib.org', 'general@lists.openfabrics.org'],
  },
];

const bareListId = memoize((value): string => {
  // The description before the id, and a comment after it, can have brackets of their own.
  const text = withoutStrayEncoding(value).replace(/\([^()]*\)\s*$/, '');
  return (
    text
      .match(/<[^<>]*>/g)
      ?.at(-1)
      ?.slice(1, -1) ?? text
  )
    .trim()
    .toLowerCase();
});

/** Builds a list's identity. Its name always counts as a List-Id, and any built-in identity is added. */
export function defineList(name: string, ids: string[] = [], addresses: string[] = []): ListIdentity {
  const builtIn = BUILT_IN.find((list) => list.name === name);
  return {
    name,
    ids: [name, ...ids, ...(builtIn?.ids ?? [])].map(bareListId),
    addresses: [...addresses, ...(builtIn?.addresses ?? [])].map((address) => address.toLowerCase()),
  };
}

export function readListIds(header: Header): string[] {
  return header.values('list-id').map(bareListId);
}

const addressesInValue = memoize((value) =>
  value
    .toLowerCase()
    .split(/[\s<>,;:?"()]+/)
    .filter((word) => word.includes('@')),
);

export function addressesIn(header: Header, fields: FieldName[]): string[] {
  const addresses = [];
  for (const field of fields)
    for (const value of header.values(field))
      for (const address of addressesInValue(value)) addresses.push(address);
  return addresses;
}

function hasIdOf({ ids }: ListIdentity, address: string): boolean {
  return ids.includes(address.replace('@', '.')) || ids.includes(address.split('@')[0] ?? '');
}

/** Whether the list software wrote the mail, as it does for a bounce or a membership reminder. */
function isNotice(header: Header): boolean {
  const sender = parseMailbox(header.value('from')).email ?? '';
  return (
    /^yes/i.test(header.value('x-list-administrivia')) ||
    /^(?:mailman(?:-owner)?|majordomo(?:-owner)?|.+-(?:request|bounces|confirm)(?:\+.*)?)@/i.test(sender) ||
    // A post by the list's owner has List-Post. An automatic notice from the same address does not.
    (/-(?:owner|admin)@/i.test(sender) &&
      ((header.value('x-mailman-version') !== '' && header.value('list-post') === '') ||
        /mailing list memberships reminder/i.test(header.text('subject'))))
  );
}

/**
 * Returns the names of the lists that a mail was posted to, or the reason to skip it. Subject tags are
 * ignored, because private replies keep them.
 */
export function identifyLists(header: Header, lists: ListIdentity[]): string[] | SkipReason {
  const listIds = readListIds(header);
  const listAddresses = addressesIn(header, ['list-post', 'x-beenthere', 'x-mailing-list']);
  const hasId = (list: ListIdentity, id: string) =>
    list.ids.includes(id) || list.ids.includes(id.split('.')[0] ?? '');
  const isInListHeaders = (list: ListIdentity) =>
    listIds.some((id) => hasId(list, id)) ||
    listAddresses.some((address) => list.addresses.includes(address) || hasIdOf(list, address));
  const isRecipient = (list: ListIdentity) =>
    list.addresses.length > 0 &&
    parseMailboxes([...header.values('to'), ...header.values('cc')]).some(({ email }) =>
      list.addresses.includes(email?.toLowerCase() ?? ''),
    );

  if (isNotice(header)) return 'list-notice';
  const names = lists.filter((list) => isInListHeaders(list) || isRecipient(list)).map(({ name }) => name);
  return names.length > 0 ? [...new Set(names)] : 'not-list-mail';
}

/** The list that an address stands for: by its posting address, or else by an id. */
export function findListAt(typed: string, lists: ListIdentity[]): ListIdentity | undefined {
  const address = typed.toLowerCase();
  return (
    lists.find((list) => list.addresses.includes(address)) ?? lists.find((list) => hasIdOf(list, address))
  );
}
