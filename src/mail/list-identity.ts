import type { FieldName, Header } from './header.ts';
import { parseMailbox, parseMailboxes } from './person.ts';

/** The ways in which a list shows in a mail's header. */
export interface ListIdentity {
  name: string;
  /** Whole List-Ids, or their first label. */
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

function bareListId(value: string): string {
  return (/<([^<>]*)>/.exec(value)?.[1] ?? value).trim().toLowerCase();
}

/** A list is always known by its own name, and by any built-in identity. */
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

function addressesIn(header: Header, fields: FieldName[]): string[] {
  return fields
    .flatMap((field) => header.values(field))
    .flatMap((value) => value.toLowerCase().split(/[\s<>,;:?"()]+/))
    .filter((word) => word.includes('@'));
}

function isNotice(header: Header): boolean {
  const sender = parseMailbox(header.value('from')).email ?? '';
  return (
    /^yes/i.test(header.value('x-list-administrivia')) ||
    /^(?:mailman(?:-owner)?|majordomo(?:-owner)?|.+-(?:request|bounces|confirm)(?:\+.*)?)@/i.test(sender) ||
    // An owner's own post has List-Post. A notice in the owner's name, which may quote held mail, has none.
    (/-(?:owner|admin)@/i.test(sender) &&
      ((header.value('x-mailman-version') !== '' && header.value('list-post') === '') ||
        /mailing list memberships reminder/i.test(header.text('subject'))))
  );
}

/** The lists that a mail was posted to. A subject tag proves nothing: private replies keep it. */
export function identifyLists(header: Header, lists: ListIdentity[]): string[] | SkipReason {
  const listIds = readListIds(header);
  const stamped = addressesIn(header, ['list-post', 'x-beenthere', 'x-mailing-list']);
  const hasId = (list: ListIdentity, id: string) =>
    list.ids.includes(id) || list.ids.includes(id.split('.')[0] ?? '');
  const isStamped = (list: ListIdentity) =>
    listIds.some((id) => hasId(list, id)) ||
    stamped.some(
      (address) =>
        list.addresses.includes(address) ||
        list.ids.includes(address.replace('@', '.')) ||
        list.ids.includes(address.split('@')[0] ?? ''),
    );
  const isAddressed = (list: ListIdentity) =>
    list.addresses.length > 0 &&
    parseMailboxes([...header.values('to'), ...header.values('cc')]).some(({ email }) =>
      list.addresses.includes(email?.toLowerCase() ?? ''),
    );

  if (isNotice(header)) return 'list-notice';
  const names = lists.filter((list) => isStamped(list) || isAddressed(list)).map(({ name }) => name);
  return names.length > 0 ? [...new Set(names)] : 'not-list-mail';
}
