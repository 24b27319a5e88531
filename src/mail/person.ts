import { parseAddressHeader } from 'mailparser';
import { decodeHeaderText, type FieldName, type Header } from './header.ts';
import { memoize } from './memoize.ts';

export interface Person {
  name: string | null;
  email: string | null;
}

const MAX_PERSON_LENGTH = 500;
const REDACTION = /\[e-?mail[\s_]+(?:protected|blocked|removed|hidden)\]|<(?:hidden|redacted)>/gi;
/** What web archives and pipermail leave in place of an address. */
const MASKED_ADDRESS = /@(?:x{3,}|\.{3}|…)|\.{3}@|^bogus@does\.not\.exist\.com$/i;
/** The host must end like a domain, which tells it from "look at main.c" and "fixed at 2.6.31". */
const SPELLED_ADDRESS =
  /(?<![\w.+=%-])([\w.+=%-]+) (?:at|AT|\[at\]|\(at\)) ((?:[\w-]+\.)+[A-Za-z]{2,})(?![\w(-]|\.\w)/g;
/** Alone in brackets or opening a field, it is an address whatever its host looks like. */
const SPELLED_MAILBOX = /(?<=<)([^\s<>@]+) at (?=[^\s<>@]+>)|^([^\s<>@]+) at (?=[^\s<>@]+ \(.*\)$)/;
/** What HTML mailers add after an address that they turn into a link. */
const ADDED_LINK = /(?<=@[\w.-]+>?) ?<(?:mailto:|https?:\/\/)[^<>]*>/g;

/** Turns pipermail's `user at host.org` back into an address. */
export function restoreAddresses(text: string): string {
  return text.replace(SPELLED_ADDRESS, '$1@$2');
}

export function hasRedactedAddress(text: string): boolean {
  return text.search(REDACTION) >= 0;
}

function person(name: string, address: string): Person {
  const email = /^[^\s@]+@[^\s@]+$/.test(address) && !MASKED_ADDRESS.test(address) ? address : null;
  const cleanName = name
    .replace(/[\s\0]+/g, ' ')
    .trim()
    .replace(/^(["'])(.*)\1$/, '$2')
    .trim();
  const isPlaceholder = cleanName === '' || cleanName === address;
  return { name: isPlaceholder ? null : cleanName, email };
}

function unmask(text: string): string {
  const clipped = text.slice(0, MAX_PERSON_LENGTH).replace(REDACTION, '').replaceAll('\0', '');
  return (clipped.includes('@') ? clipped : restoreAddresses(clipped)).replace(SPELLED_MAILBOX, '$1$2@');
}

/** Reads the first mailbox of an address header. */
export const parseMailbox = memoize((value): Person => {
  const text = unmask(value);
  // The old form, whose name may hold brackets and commas that a list parser would split on.
  const commented = /^([^\s<>(),"]*) ?\((.*)\)$/.exec(text.trim());
  if (commented) return person(decodeHeaderText(commented[2] ?? ''), commented[1] ?? '');
  const mailboxes = parseAddressHeader(text, { flatten: true }).value;
  const addressed = mailboxes.findIndex(({ address }) => address);
  // An unquoted "Last, First <address>" parses as two mailboxes.
  const names = mailboxes.slice(0, addressed + 1 || undefined).map(({ name }) => name);
  return person(names.filter(Boolean).join(', '), mailboxes[addressed]?.address ?? '');
});

/** Reads a person as typed in a body, where text after the address is a comment. */
export const parseTypedPerson = memoize((value): Person => {
  const text = unmask(value).replace(ADDED_LINK, '').replace('<mailto:', '<');
  const match = /<\s*([^<>\s]*)\s*>/.exec(text) ?? /([^\s<>()[\],;]+@[^\s<>()[\],;#]+)/.exec(text);
  if (!match) return person(text.replace(/[#<[].*/, ''), '');
  return person(text.slice(0, match.index).replace(/[<([]$/, ''), match[1]?.replace(/(?<=\w)\.$/, '') ?? '');
});

export function parseMailboxes(values: string[]): Person[] {
  return parseAddressHeader(values, { flatten: true }).value.map(({ name, address }) =>
    person(name, address ?? ''),
  );
}

/** The sender, seen through a list's rewriting of From into "Name via List <list address>". */
export function readSender(header: Header): Person {
  const from = parseMailbox(header.value('from'));
  const name = /^'?(.+?)'? via \S/.exec(from.name ?? '')?.[1];
  if (name === undefined) return from;

  const others = (field: FieldName) =>
    parseMailboxes(header.values(field)).filter(({ email }) => email && email !== from.email);
  const original =
    others('x-original-from')[0] ??
    [...others('reply-to'), ...others('cc')].find((other) => other.name === name) ??
    others('x-original-sender')[0] ??
    others('x-mailfrom')[0] ??
    others('reply-to')[0];
  return { name, email: original?.email ?? null };
}

/** Tells people apart. A hidden address falls back to the name, so it is never one shared person. */
export function identityOf({ name, email }: Person): string | null {
  return (email ?? name)?.toLowerCase() ?? null;
}

export function isSamePerson(a: Person, b: Person): boolean {
  const nameWords = ({ name }: Person) =>
    name
      ?.toLowerCase()
      .match(/[\p{L}\p{N}]+/gu)
      ?.sort()
      .join();
  if (a.email !== null && a.email.toLowerCase() === b.email?.toLowerCase()) return true;
  return nameWords(a) !== undefined && nameWords(a) === nameWords(b);
}

export function formatPerson({ name, email }: Person): string {
  return [name, email && `<${email}>`].filter(Boolean).join(' ');
}
