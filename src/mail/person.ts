import { parseAddressHeader } from 'mailparser';
import { decodeHeaderText, type FieldName, type Header } from './header.ts';
import { memoize } from './memoize.ts';

export interface Person {
  name: string | null;
  email: string | null;
}

const MAX_PERSON_LENGTH = 500;
/** Web archives replace a whole address with one of these placeholders. */
const REDACTION = /\[e-?mail[\s_]+(?:protected|blocked|removed|hidden)\]|<(?:hidden|redacted)>/gi;
/** Web archives and pipermail hide part of an address in these ways. */
const MASKED_ADDRESS = /@(?:x{3,}|\.{3}|…)|\.{3}@|^bogus@does\.not\.exist\.com$/i;
/**
 * Matches "user at host.org". The host must end like a domain, to exclude "look at main.c" and "fixed at
 * 2.6.31".
 */
const SPELLED_ADDRESS =
  /(?<![\w.+=%-])([\w.+=%-]+) (?:at|AT|\[at\]|\(at\)) ((?:[\w-]+\.)+[A-Za-z]{2,})(?![\w(-]|\.\w)/g;
/** In angle brackets or at the start of a field, "user at host" is an address even if the host has no dot. */
const SPELLED_MAILBOX = /(?<=<)([^\s<>@]+) at (?=[^\s<>@]+>)|^([^\s<>@]+) at (?=[^\s<>@]+ \(.*\)$)/;
/** HTML mailers add this after an address that they turn into a link. */
const ADDED_LINK = /(?<=@[\w.-]+>?) ?<(?:mailto:|https?:\/\/)[^<>]*>/g;

/** Turns pipermail's `user at host.org` back into an address. */
export function restoreAddresses(text: string): string {
  return text.replace(SPELLED_ADDRESS, '$1@$2');
}

export function hasRedactedAddress(text: string): boolean {
  return text.search(REDACTION) >= 0;
}

function toPerson(name: string, address: string): Person {
  const email = /^[^\s@]+@[^\s@]+$/.test(address) && !MASKED_ADDRESS.test(address) ? address : null;
  const cleanName = name
    .replace(/[\s\0]+/g, ' ')
    .trim()
    .replace(/^(["'])(.*)\1$/, '$2')
    .trim();
  const isPlaceholder = cleanName === '' || cleanName === address;
  return { name: isPlaceholder ? null : cleanName, email };
}

function undoObfuscation(text: string): string {
  const clipped = text.slice(0, MAX_PERSON_LENGTH).replace(REDACTION, '').replaceAll('\0', '');
  return (clipped.includes('@') ? clipped : restoreAddresses(clipped)).replace(SPELLED_MAILBOX, '$1$2@');
}

/**
 * Reads the first mailbox of an address header. mailparser does the parsing, except for pipermail's "user
 * at host (Name)", whose name it loses.
 */
export const parseMailbox = memoize((value): Person => {
  const text = undoObfuscation(value);
  // In the old form "address (Name)", the name may hold brackets and commas that mailparser would split on.
  const commented = /^([^\s<>(),"]*) ?\((.*)\)$/.exec(text.trim());
  if (commented) return toPerson(decodeHeaderText(commented[2] ?? ''), commented[1] ?? '');
  const mailboxes = parseAddressHeader(text, { flatten: true }).value;
  const addressed = mailboxes.findIndex(({ address }) => address);
  // An unquoted "Last, First <address>" parses as two mailboxes.
  const names = mailboxes.slice(0, addressed + 1 || undefined).map(({ name }) => name);
  return toPerson(names.filter(Boolean).join(', '), mailboxes[addressed]?.address ?? '');
});

/**
 * Reads a person as typed in a body, such as in a trailer. This is not header syntax, so mailparser does
 * not apply: names are unquoted, and text after the address is a comment.
 */
export const parseTypedPerson = memoize((value): Person => {
  const text = undoObfuscation(value).replace(ADDED_LINK, '').replace('<mailto:', '<');
  const match = /<\s*([^<>\s]*)\s*>/.exec(text) ?? /([^\s<>()[\],;]+@[^\s<>()[\],;#]+)/.exec(text);
  if (!match) return toPerson(text.replace(/[#<[].*/, ''), '');
  return toPerson(
    text.slice(0, match.index).replace(/[<([]$/, ''),
    match[1]?.replace(/(?<=\w)\.$/, '') ?? '',
  );
});

/** Reads every mailbox in the values of address headers such as To and Cc. */
export function parseMailboxes(values: string[]): Person[] {
  return parseAddressHeader(values, { flatten: true }).value.map(({ name, address }) =>
    toPerson(name, address ?? ''),
  );
}

/** Returns the original sender, even if a list rewrote From as "Name via List <list address>". */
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

/** Returns the From address of a mail that names another sender. */
export function readRelay(header: Header): string | null {
  const { email } = parseMailbox(header.value('from'));
  return email === readSender(header).email ? null : email;
}

/** Returns a key for a person: the address, or the name if the address is hidden. */
export function identityOf({ name, email }: Person): string | null {
  return (email ?? name)?.toLowerCase() ?? null;
}

/** Whether two people have the same address, or the same words in their names in any order. */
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
