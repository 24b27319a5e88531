// Whether the domain of a mail's sender stands behind it: by its DKIM signature, or on a mail server's word.
import { Readable } from 'node:stream';
import { setImmediate as yieldToOthers } from 'node:timers/promises';
import { splitFields, type WrittenField } from './fields.ts';
import { Header } from './header.ts';
import { addressesIn, readListIds } from './list-identity.ts';
import { parseMailbox } from './person.ts';
import { readSender } from './sender.ts';

export interface DomainCheck {
  method: 'dkim' | 'server';
  result: 'pass' | 'fail';
  /** The signature also covers the mail's date and its parent, so nobody can have moved it to another thread. */
  coversParent: boolean;
}

/** Gives the TXT records of a name, or throws an error with the `code` of node:dns. */
export type KeyLookup = (name: string) => Promise<string[][]>;

/** Each costs a question to DNS and a pass over the body. Honest mail has one or two. */
const MAX_SIGNATURES = 3;
const CHUNK_BYTES = 256 * 1024;
const PLACING_FIELDS = ['date', 'in-reply-to', 'references'];
/** A signature covers the last field of a name, while readers take the first. */
const SINGLE_FIELDS = [
  ...PLACING_FIELDS,
  'from',
  'subject',
  'message-id',
  'content-type',
  'content-transfer-encoding',
];
const COMMENT_OR_QUOTE = /\((?:\\.|[^()\\])*\)|"(?:\\.|[^"\\])*"/g;

const tagOf = ({ value }: WrittenField, tag: string) =>
  new RegExp(`(?:^|;) ?${tag} ?=([^;]*)`).exec(value)?.[1]?.replaceAll(' ', '').toLowerCase();

/** Null if the mail cannot be its sender's own, as when the list has put its address in From. */
function senderDomainOf(header: Header, fields: WrittenField[]): string | null {
  const { from, relay } = readSender(header);
  const isRepeated = (name: string) => fields.filter((field) => field.name === name).length > 1;
  if (
    relay !== null ||
    parseMailbox(header.value('from')).email !== from.email ||
    SINGLE_FIELDS.some(isRepeated)
  )
    return null;
  return from.email?.split('@')[1]?.toLowerCase() ?? null;
}

/** What both checks need to know of a mail. mailauth is slow to load, so only a mail with a claim loads it. */
async function readClaims(raw: Buffer, fields: WrittenField[]) {
  const header = new Header(raw);
  const domain = senderDomainOf(header, fields);
  const { getAlignment } = (await import('mailauth/lib/tools.js')).default;
  const listHosts = [
    ...addressesIn(header, ['list-post']).map((address) => address.split('@')[1]),
    ...readListIds(header).map((id) => id.slice(id.indexOf('.') + 1)),
  ];
  // lists.example.org signs whatever is posted in the name of someone at example.org.
  const isAligned = (signer = '') =>
    domain !== null &&
    (signer === domain || (!listHosts.includes(signer) && !!getAlignment(domain, [signer])));
  const signatures = fields.filter(
    (field) => field.name === 'dkim-signature' && isAligned(tagOf(field, 'd')),
  );
  const coversParent = (signed: string[]) =>
    PLACING_FIELDS.every((name) => signed.includes(name) || !fields.some((field) => field.name === name));
  return { bodyOffset: header.length, isAligned, signatures, coversParent };
}

const failed = (method: DomainCheck['method']): DomainCheck => ({
  method,
  result: 'fail',
  coversParent: false,
});
const namesIn = (list = '') => list.toLowerCase().split(/[\s:]+/);

async function* inChunks(header: string, body: Buffer) {
  yield Buffer.from(header, 'latin1');
  for (let at = 0; at < body.length; at += CHUNK_BYTES) {
    if (at > 0) await yieldToOthers();
    yield body.subarray(at, at + CHUNK_BYTES);
  }
}

/** A mail with no signature fails too. Returns undefined while DNS gives no answer. */
export async function checkDkim(
  raw: Buffer,
  received: Date,
  resolver: KeyLookup,
): Promise<DomainCheck | undefined> {
  const fields = splitFields(raw);
  if (!fields.some(({ name }) => name === 'dkim-signature')) return failed('dkim');
  const { bodyOffset, signatures, coversParent } = await readClaims(raw, fields);
  // Anyone can add text below a signature with `l`, and RFC 8301 rules out SHA-1.
  const tried = signatures
    .filter((field) => tagOf(field, 'l') === undefined && tagOf(field, 'a')?.endsWith('sha256'))
    .slice(0, MAX_SIGNATURES);
  if (tried.length === 0) return failed('dkim');

  const kept = fields.filter(
    (field) => tried.includes(field) || !/^(?:dkim-signature$|arc-)/.test(field.name),
  );
  const input = Readable.from(inChunks(kept.map(({ text }) => text).join(''), raw.subarray(bodyOffset)));
  const { dkimVerify } = await import('mailauth/lib/dkim/verify.js');
  const { results } = await dkimVerify(input, { resolver, curTime: received });
  const passed = results
    .flatMap(({ status, signingHeaders }) =>
      status.result === 'pass' ? [namesIn(signingHeaders?.keys)] : [],
    )
    .filter((signed) => signed.includes('from'));
  if (passed.length > 0) return { method: 'dkim', result: 'pass', coversParent: passed.some(coversParent) };
  return results.some(({ status }) => status.result === 'temperror') ? undefined : failed('dkim');
}

/**
 * Reads the topmost Authentication-Results of a named server (RFC 8601), since a sender can write any below it.
 * Returns undefined if the mail has none.
 */
export async function checkServerResults(raw: Buffer, servers: string[]): Promise<DomainCheck | undefined> {
  const fields = splitFields(raw);
  const claims = fields
    .filter(({ name }) => name === 'authentication-results')
    .map(({ value }) => value.replace(COMMENT_OR_QUOTE, ' ').toLowerCase().split(';'));
  const results = claims.find(([id = '']) => servers.includes(id.trim().split(' ')[0] ?? ''));
  if (!results) return undefined;
  const { isAligned, signatures, coversParent } = await readClaims(raw, fields);
  const isPass = (result: string) =>
    isAligned(
      /^ *(?:dkim=pass\b.* header\.(?:d=|i=[^ @]*@)|dmarc=pass\b.* header\.from=)(\S+)/.exec(result)?.[1],
    );
  if (!results.slice(1).some(isPass)) return failed('server');
  // The server does not say which signature it verified.
  const isWhole = (field: WrittenField) =>
    tagOf(field, 'l') === undefined && coversParent(namesIn(tagOf(field, 'h')));
  return { method: 'server', result: 'pass', coversParent: signatures.every(isWhole) };
}
