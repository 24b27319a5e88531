import { identityOf, restoreAddresses, type Person } from '../mail/person.ts';
import type { Analysis } from './analyse.ts';
import { applicableDiff } from './applicable-diff.ts';
import type { Patch } from './patch.ts';
import { parseTrailers, type Trailer } from './trailers.ts';

/** The separator that `git format-patch` writes, which tells `git am` to unescape nothing. */
const SEPARATOR = `From ${'0'.repeat(40)} Mon Sep 17 00:00:00 2001`;
/** Lines at which git would take the message to end, or another mail to begin. */
const BREAKS_MESSAGE = /^(?:---(?:\s|$)|diff -|Index: |From .*\d:\d\d)/;
const UNKNOWN_ADDRESS = 'unknown@patchtrail.invalid';

function headerText(text: string): string {
  const line = text.replace(/\p{Cc}+/gu, ' ');
  return /^[ -~]*$/.test(line) && !line.includes('=?')
    ? line
    : `=?UTF-8?B?${Buffer.from(line).toString('base64')}?=`;
}

/** Where the archive hid the sender's address, their own sign-off may still give it. */
function authorLine({ author, trailers }: Patch): string {
  const signer = trailers.find(({ name }) => author.name === null || name === author.name);
  const { name, email }: Person = author.email === null && signer ? signer : author;
  const encoded = headerText(name ?? '');
  const phrase = encoded.startsWith('=?') ? encoded : `"${encoded.replace(/["\\]/g, '\\$&')}"`;
  return `${name === null ? '' : `${phrase} `}<${email ?? UNKNOWN_ADDRESS}>`;
}

function messageLines(patch: Patch, reviews: Trailer[]): string[] {
  const keyOf = (trailer: Trailer) => `${trailer.key} ${identityOf(trailer) ?? trailer.value}`;
  const withAddress = (line: string) =>
    parseTrailers([line])[0]?.email && !line.includes('@') ? restoreAddresses(line) : line;
  const lines = patch.message.map((line) => (BREAKS_MESSAGE.test(line) ? ` ${line}` : withAddress(line)));
  // Senders of old repeated the subject as the first line.
  if (lines[0]?.trim() === patch.subject.title) lines.splice(0, lines[1]?.trim() === '' ? 2 : 1);

  const present = new Set(parseTrailers(lines).map(keyOf));
  const added = [...patch.trailers, ...reviews].filter(
    (trailer) => !present.has(keyOf(trailer)) && present.add(keyOf(trailer)),
  );
  const endsWithTrailer =
    /^[\w-]+: \S|^\[.*\]$/.test(lines.at(-1) ?? '') &&
    parseTrailers(lines.slice(lines.lastIndexOf('') + 1)).length > 0;
  if (added.length > 0 && lines.length > 0 && !endsWithTrailer) lines.push('');
  const written = ({ name, email, value }: Trailer) =>
    email === null || value.includes(`<${email}>`) || value.toLowerCase().includes(`<${email}>`)
      ? value
      : `${name ?? ''} <${email}>`.trim();
  return [...lines, ...added.map((trailer) => `${trailer.key}: ${written(trailer)}`)];
}

/** A patch as a clean mail for `git am`, with the reviews from its thread among its trailers. */
export function toAmMail(
  { mail, sections }: Analysis,
  patch: Patch,
  reviews: Trailer[],
  tag: string,
): Buffer {
  const message = messageLines(patch, reviews);
  const body = Buffer.concat([
    Buffer.from([...message, '---', '', ''].join('\n')),
    ...sections.map(applicableDiff),
    Buffer.from('\n'),
  ]);
  // `git am` strips the CR of a CRLF file, and splits at "From ", unless the body is encoded.
  const needsEncoding = body.includes('\r') || /^From .*\d:\d\d/m.test(body.toString('latin1'));
  const header = [
    SEPARATOR,
    `From: ${authorLine(patch)}`,
    ...(patch.date ? [`Date: ${patch.date.toUTCString().replace('GMT', '+0000')}`] : []),
    `Subject: ${tag} ${headerText(patch.subject.title)}`,
    `Message-ID: <${mail.messageId}>`,
    'MIME-Version: 1.0',
    'Content-Type: text/plain; charset=UTF-8',
    `Content-Transfer-Encoding: ${needsEncoding ? 'base64' : '8bit'}`,
  ];
  const encoded = needsEncoding
    ? Buffer.from(`${body.toString('base64').replace(/.{76}/g, '$&\n')}\n\n`)
    : body;
  return Buffer.concat([Buffer.from(`${header.join('\n')}\n\n`), encoded]);
}
