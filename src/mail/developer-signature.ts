// The X-Developer-Signature field, which patatt and b4 write. It signs what git would make of the mail.
import { createHash, createPublicKey, verify } from 'node:crypto';
import { splitFields, type WrittenField } from './fields.ts';
import { bodyOffset } from './header.ts';
import { checkLineCount, MAX_HEADER_BYTES, UnreadableMail } from './limits.ts';
import { splitMail } from './mail.ts';
import { cleanSubject, collapseSpace, decodeWords, readAuthor } from './mailinfo-fields.ts';
import { readMailinfo, type Mailinfo } from './mailinfo.ts';
import { crlfToLf, type Part } from './parts.ts';
import { readSender } from './sender.ts';
import { hasUnsignedBody } from './unsigned-text.ts';

export interface DeveloperSignature {
  /** The signer's address in lower case: `i=`, or else the sender's. */
  identity: string;
  /** The key that the mail itself gives for that identity, in base64. */
  key: string | null;
  /** Whether the body hash and the digest of the header match this mail. Only `isSignedBy` tells who made them. */
  isIntact: boolean;
  /** Whether the signed author has the sender's name. Many people sign with one address and send from another. */
  hasSendersName: boolean;
  /** Whether a reader sees more than was signed, apart from a list's footer and the subject's prefixes. */
  hasUnsignedText: boolean;
  /** The signature followed by the digest that it signs, in base64. */
  signed: string;
}

const SIGNATURE_FIELD = 'x-developer-signature';
const HAS_SIGNATURE = /^x-developer-signature[ \t]*:/im;
/** Each costs a pass over the body. A mail has one, or two if a maintainer passed it on. */
const MAX_SIGNATURES = 4;
const SIGNATURE_BYTES = 64;
const DIGEST_BYTES = 32;
const KEY = /^[A-Za-z\d+/]{43}=$/;

type Tags = Map<string, string>;

interface SignedMail {
  fields: WrittenField[];
  info: Mailinfo;
  parts: Part[];
  body: string;
  sender: string;
  hasSendersName: boolean;
  /** What From may have been when the mail was signed. */
  froms: string[];
}

const sha256 = (binary: string) => createHash('sha256').update(binary, 'latin1').digest();
const toBinary = (text: string) => Buffer.from(text).toString('latin1');
const identityIn = (tags: Tags) =>
  Buffer.from(tags.get('i') ?? '', 'latin1')
    .toString()
    .toLowerCase();

/** DKIM's relaxed form. Some relays encode a long field, which has to be undone. */
function relaxedValue({ text }: WrittenField): string {
  return collapseSpace(decodeWords(text.slice(text.indexOf(':') + 1)));
}

function readTags(field: WrittenField): Tags {
  const tags = relaxedValue(field).replaceAll(' ', '').split(';');
  return new Map(tags.map((tag) => [tag.split('=', 1)[0] ?? '', tag.slice(tag.indexOf('=') + 1)]));
}

function withoutCr(line: string): string {
  let end = line.length;
  while (line[end - 1] === '\r') end--;
  return line.slice(0, end);
}

function canonicalBody(text: string): string {
  const lines = text.split('\n').map(withoutCr);
  while (lines.at(-1) === '') lines.pop();
  return `${lines.join('\r\n')}\r\n`;
}

async function readSignedMail(raw: Buffer, fields: WrittenField[]): Promise<SignedMail> {
  checkLineCount([raw]);
  const { header, parts } = await splitMail(raw);
  checkLineCount(parts.map(({ bytes }) => bytes));
  const info = readMailinfo(crlfToLf(raw));
  const { name, email } = readSender(header).from;
  const inBody = info.inBody.get('from');
  // A list or a relay may have put its own address in From.
  const originals = [
    decodeWords(toBinary(header.value('x-original-from'))),
    toBinary(`"${name?.replace(/["\\]/g, '\\$&') ?? ''}" <${email ?? ''}>`),
  ].filter((from) => readAuthor(from).email.toLowerCase() === toBinary(email ?? '').toLowerCase());
  return {
    fields,
    info,
    parts,
    body: canonicalBody(info.text),
    sender: email?.toLowerCase() ?? '',
    hasSendersName: inBody === undefined || readAuthor(inBody).name === toBinary(name ?? ''),
    froms: inBody === undefined ? [info.fields.get('from') ?? '', ...originals] : [inBody],
  };
}

function headerDigest({ fields, info }: SignedMail, signature: WrittenField, names: string[], from: string) {
  const { name: author, email } = readAuthor(from);
  const subject = cleanSubject(info.inBody.get('subject') ?? info.fields.get('subject') ?? '');
  const fromGit = new Map([
    ['from', `${author} <${email}>`],
    ['subject', subject],
  ]);
  const last = new Map(fields.map((field) => [field.name, field]));
  const lines = names.flatMap((name) => {
    const field = last.get(name);
    return field ? `${name}:${collapseSpace(fromGit.get(name) ?? relaxedValue(field))}\r\n` : [];
  });
  const own = relaxedValue(signature);
  return sha256(`${lines.join('')}${SIGNATURE_FIELD}:${own.slice(0, own.lastIndexOf('b=') + 2)}`);
}

function check(mail: SignedMail, signature: WrittenField, tags: Tags) {
  const names = new Set(tags.get('h')?.toLowerCase().split(':'));
  const length = Number(tags.get('l') ?? mail.body.length);
  const signedBody = mail.body.slice(0, length);
  const digest = Buffer.from(tags.get('b') ?? '', 'base64').subarray(SIGNATURE_BYTES);
  const present = mail.fields.flatMap(({ name }) => (names.has(name) ? name : []));
  return {
    isIntact:
      names.has('from') &&
      names.has('subject') &&
      sha256(signedBody).toString('base64') === tags.get('bh') &&
      mail.froms.some((from) => headerDigest(mail, signature, [...names], from).equals(digest)),
    hasSendersName: mail.hasSendersName,
    hasUnsignedText:
      new Set(present).size < present.length ||
      hasUnsignedBody(mail.info, mail.parts, signedBody, mail.body.slice(signedBody.length)),
  };
}

/** Reads a mail's first few ed25519 signatures. A mail that is over a limit of the parser has none. */
export async function readDeveloperSignatures(raw: Buffer): Promise<DeveloperSignature[]> {
  const headerLength = bodyOffset(raw);
  if (headerLength > MAX_HEADER_BYTES || !HAS_SIGNATURE.test(raw.toString('latin1', 0, headerLength)))
    return [];
  const fields = splitFields(raw);
  const ed25519 = (wanted: string) =>
    fields
      .flatMap((field) => (field.name === wanted ? { field, tags: readTags(field) } : []))
      .filter(({ tags }) => /^ed25519(?:-sha256)?$/.test(tags.get('a') ?? ''));
  const signatures = ed25519(SIGNATURE_FIELD).slice(0, MAX_SIGNATURES);
  if (signatures.length === 0) return [];
  const mail = await readSignedMail(raw, fields).catch((error: unknown) => {
    if (error instanceof UnreadableMail) return null;
    throw error;
  });
  if (!mail) return [];
  const keys = ed25519('x-developer-key');
  return signatures.map(({ field, tags }) => {
    const identity = identityIn(tags) || mail.sender;
    const key =
      keys.find((each) => (identityIn(each.tags) || mail.sender) === identity)?.tags.get('pk') ?? '';
    const signed = Buffer.from(tags.get('b') ?? '', 'base64').subarray(0, SIGNATURE_BYTES + DIGEST_BYTES);
    return { identity, key: toKey(key), ...check(mail, field, tags), signed: signed.toString('base64') };
  });
}

/** Returns an ed25519 key in its one spelling, so that keys can be compared, or null if the text is not one. */
export function toKey(text: string): string | null {
  return KEY.test(text) ? Buffer.from(text, 'base64').toString('base64') : null;
}

/** Whether the mail is as the holder of this key signed it. It may still have unsigned text. */
export function isSignedBy({ isIntact, signed }: DeveloperSignature, key: string): boolean {
  if (!isIntact || !KEY.test(key)) return false;
  const bytes = Buffer.from(signed, 'base64');
  const x = Buffer.from(key, 'base64').toString('base64url');
  const publicKey = createPublicKey({ key: { kty: 'OKP', crv: 'Ed25519', x }, format: 'jwk' });
  return verify(null, bytes.subarray(SIGNATURE_BYTES), publicKey, bytes.subarray(0, SIGNATURE_BYTES));
}
