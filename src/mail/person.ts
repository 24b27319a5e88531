import { mailparser } from './mailparser.ts';
import { decodeHeaderText } from './header.ts';
import { withAtSign } from './hyperkitty.ts';
import { memoize } from './memoize.ts';
import { withSenderRestored, wordForAt } from './pipermail.ts';

export interface Person {
  name: string | null;
  email: string | null;
}

const MAX_PERSON_LENGTH = 500;
/** Encoding can make a person several times as long. */
const MAX_ENCODED_LENGTH = 4 * MAX_PERSON_LENGTH;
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
const ENCODED_WORD = /=\?[^?\s]*\?[bq]\?[^?]*\?=/gi;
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
  return (clipped.includes('@') ? clipped : restoreAddresses(withAtSign(clipped))).replace(
    SPELLED_MAILBOX,
    '$1$2@',
  );
}

/** Some mailers encode the address along with the name. An address outside the encoded words outranks it. */
function withAddressDecoded(value: string): string {
  if (!value.includes('=?')) return value;
  const outside = value.replace(ENCODED_WORD, '');
  return /@| at |^[\w.+-]+ \S+ \S+ \(/.test(outside) || wordForAt(outside) !== null
    ? value
    : decodeHeaderText(value);
}

/**
 * Reads the first mailbox of an address header. mailparser does the parsing, except for pipermail's "user
 * at host (Name)", whose name it loses.
 */
export const parseMailbox = memoize((value): Person => {
  const text = undoObfuscation(withSenderRestored(withAddressDecoded(value.slice(0, MAX_ENCODED_LENGTH))));
  // In the old form "address (Name)", the name may hold brackets and commas that mailparser would split on.
  const commented = /^([^\s<>(),"]*) ?\((.*)\)$/.exec(text.trim());
  if (commented)
    return toPerson(decodeHeaderText(commented[2]?.replace(/\\(.)/g, '$1') ?? ''), commented[1] ?? '');
  const mailboxes = mailparser().parseAddressHeader(text, { flatten: true }).value;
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

const parseAddressList = memoize((value) =>
  mailparser()
    .parseAddressHeader(withAddressDecoded(value), { flatten: true })
    .value.map(({ name, address }) => toPerson(name, address ?? '')),
);

/** Reads every mailbox in the values of address headers such as To and Cc. */
export function parseMailboxes(values: readonly string[]): Person[] {
  return values.flatMap((value) => parseAddressList(value));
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
