import libbase64 from 'libbase64';
import libmime from 'libmime';
import { hasKeptBytes, toBytes } from '../mail/charset.ts';
import { formatMailDate } from '../mail/date.ts';
import { crlfToLf } from '../mail/parts.ts';
import { identityOf, restoreAddresses, type Person } from '../mail/person.ts';
import type { Analysis } from './analyse.ts';
import { applicableDiff } from './applicable-diff.ts';
import { commitsOf, type Commit } from './commits.ts';
import type { Patch } from './patch.ts';
import { parseTrailers, splitCombined, type Trailer } from './trailers.ts';

/** The separator that `git format-patch` writes, which tells `git am` to unescape nothing. */
const SEPARATOR = `From ${'0'.repeat(40)} Mon Sep 17 00:00:00 2001`;
/** At these lines git would end the commit message or start another mail. */
const BREAKS_MESSAGE = /^(?:---(?:\s|$)|diff -|Index: |From .*\d:\d\d)/;
const UNKNOWN_ADDRESS = 'unknown@patchtrail.invalid';
/** An encoded word of this length fits a line of 76 characters after "Subject: [PATCH v2 1/3] ". */
const MAX_ENCODED_WORD_LENGTH = 52;

/** What a mail for `git am` carries besides the commit. */
export interface Extras {
  /** The mbox's separator and further header fields, each with its line feed. */
  start: Buffer;
  /** The lines between the commit message and the diff. */
  notes: string[];
  /** For each commit of the mail, a repair to use in place of its diff. */
  repairs?: (CommitRepair | null)[];
}

export interface CommitRepair {
  diff: Buffer;
  /** The last line of the commit message. */
  label: string;
  notes: string[];
}

export const NO_EXTRAS: Extras = { start: Buffer.from(`${SEPARATOR}\n`), notes: [] };

/** Encodes text for a header if it needs that, with each encoded word on a line of its own. */
function encodeHeaderText(text: string): string {
  const line = text.replace(/\p{Cc}+/gu, ' ');
  if (hasKeptBytes(line)) return line.replaceAll('=?', '= ?');
  // libmime's encodeWords would leave a literal "=?" as it is, and git would then try to decode it.
  if (libmime.isPlainText(line) && !line.includes('=?')) return line;
  return libmime.encodeWord(line, 'B', MAX_ENCODED_WORD_LENGTH).replaceAll(' ', '\n ');
}

export function formatAddress({ name, email }: Person): string {
  const encoded = encodeHeaderText(name ?? '');
  // libmime quotes parameter values but has no function for display names.
  const phrase = encoded.startsWith('=?') ? encoded : `"${encoded.replace(/["\\]/g, '\\$&')}"`;
  return `${name === null ? '' : `${phrase} `}<${email ?? UNKNOWN_ADDRESS}>`;
}

/** If a web archive hid the author's address, their own sign-off may still give it. */
function formatAuthor({ author, trailers }: Patch): string {
  const signer = trailers.find(({ name }) => author.name === null || name === author.name);
  return formatAddress(author.email === null && signer ? signer : author);
}

function messageLines(patch: Patch, reviews: Trailer[]): string[] {
  const keyOf = (trailer: Trailer) => `${trailer.key} ${identityOf(trailer) ?? trailer.value}`;
  const withAddress = (line: string) =>
    parseTrailers([line])[0]?.email && !line.includes('@') ? restoreAddresses(line) : line;
  const lines = patch.message.map((line) => (BREAKS_MESSAGE.test(line) ? ` ${line}` : withAddress(line)));
  // Older mail often repeats the subject as the first line of the message.
  if (lines[0]?.trim() === patch.subject.title) lines.splice(0, lines[1]?.trim() === '' ? 2 : 1);

  const presentKeys = new Set(parseTrailers(lines).flatMap(splitCombined).map(keyOf));
  const added = [...patch.trailers, ...reviews]
    .flatMap(splitCombined)
    .filter((trailer) => !presentKeys.has(keyOf(trailer)) && presentKeys.add(keyOf(trailer)));
  const endsWithTrailer =
    /^[\w-]+: \S|^\[.*\]$/.test(lines.at(-1) ?? '') &&
    parseTrailers(lines.slice(lines.lastIndexOf('') + 1)).length > 0;
  if (added.length > 0 && lines.length > 0 && !endsWithTrailer) lines.push('');
  const formatValue = ({ name, email, value }: Trailer) =>
    email === null || value.includes(`<${email}>`) || value.toLowerCase().includes(`<${email}>`)
      ? value
      : `${name ?? ''} <${email}>`.trim();
  return [...lines, ...added.map((trailer) => `${trailer.key}: ${formatValue(trailer)}`)];
}

function formatCommit(
  { patch, sections }: Commit,
  messageId: string,
  reviews: Trailer[],
  subjectTag: string,
  { start, notes }: Extras,
  repair?: CommitRepair | null,
): Buffer {
  const message = messageLines(patch, reviews);
  const body = Buffer.concat([
    toBytes(
      [...message, ...(repair ? [repair.label] : []), '---', ...notes, ...(repair?.notes ?? []), '', ''].join(
        '\n',
      ),
    ),
    ...(repair ? [repair.diff] : sections.map(applicableDiff)),
    Buffer.from('\n'),
  ]);
  // `git am` strips the CR of a CRLF file, and splits at "From ", unless the body is encoded.
  const needsEncoding = body.includes('\r') || /^From .*\d:\d\d/m.test(body.toString('latin1'));
  const header = [
    `From: ${formatAuthor(patch)}`,
    ...(patch.date ? [`Date: ${formatMailDate({ date: patch.date, zone: patch.zone })}`] : []),
    `Subject: ${subjectTag} ${encodeHeaderText(patch.subject.title)}`,
    `Message-ID: <${messageId}>`,
    'MIME-Version: 1.0',
    'Content-Type: text/plain; charset=UTF-8',
    `Content-Transfer-Encoding: ${needsEncoding ? 'base64' : '8bit'}`,
  ];
  const encoded = needsEncoding
    ? crlfToLf(Buffer.from(`${libbase64.wrap(libbase64.encode(body))}\n\n`))
    : body;
  return Buffer.concat([start, toBytes(`${header.join('\n')}\n\n`), encoded]);
}

/** Formats a patch for `git am`, as one mail for each of its commits, and adds the reviews from its thread. */
export function toAmMail(
  analysis: Analysis,
  patch: Patch,
  reviews: Trailer[],
  subjectTag: string,
  extras = NO_EXTRAS,
): Buffer {
  return Buffer.concat(
    commitsOf(analysis, patch).map((commit, at) =>
      formatCommit(commit, analysis.mail.messageId, reviews, subjectTag, extras, extras.repairs?.[at]),
    ),
  );
}
