import { isUtf8 } from 'node:buffer';
import { getBOMEncoding, legacyHookDecode } from '@exodus/bytes/encoding.js';
import { keepBytes, toBytes } from '../../mail/charset.ts';
import { PAGE_TEXT_FIELD } from '../../mail/header.ts';
import { HAS_NUL, refusal, refusalOfMailbox } from './foreign-formats.ts';

const LINE_END = /\r\n?|\n/;
const AUTHOR_LINE = /^\[([^[\]]{1,200})\]$/;
const PATCH_LINE = /^(?:@@ -\d+(?:,\d+)? \+\d|diff --git |\*{15}$|signed-off-by:)/i;
const SUBJECT_TAG = /^(?:re: *)?\[[^\]]+\] *\S/i;

/** Copying from a page can put the same white space after every line. No diff has that by itself. */
function withoutPadding(lines: string[]): string[] {
  const written = lines.slice(0, -1).filter((line) => line !== '');
  const width = written.reduce(
    (least, line) => Math.min(least, line.length - line.trimEnd().length),
    Infinity,
  );
  if (width === 0 || width === Infinity) return lines;
  return lines.map((line) => line.slice(0, Math.max(line.trimEnd().length, line.length - width)));
}

/**
 * Rebuilds a mail from an archive page saved as text: a subject line, `[Author]` and the body, or
 * the body alone. Returns the reason if the text does not look like such a page.
 */
export function mailFromPageText(bytes: Buffer): Buffer | string {
  // No charset is guessed: other bytes are stored as they are, and the mail warns of them.
  const isUnicode = isUtf8(bytes) || getBOMEncoding(bytes) !== null;
  const text = isUnicode ? legacyHookDecode(bytes, 'utf-8') : keepBytes(bytes.toString('latin1'));
  if (text.includes('\0')) return HAS_NUL;
  const lines = withoutPadding(text.trimStart().split(LINE_END));
  while (lines.at(-1) === '') lines.pop();

  const nextNonBlank = (after: number) => {
    const found = lines.findIndex((line, at) => at > after && line.trim() !== '');
    return found < 0 ? lines.length : found;
  };
  const first = lines[0]?.trim() ?? '';
  const author = AUTHOR_LINE.exec(lines[nextNonBlank(0)]?.trim() ?? '')?.[1];
  // A bracketed second line proves too little: a settings file has one, and the archive is public.
  const hasHeading = author !== undefined && (SUBJECT_TAG.test(first) || /^re:/i.test(first));
  if (!hasHeading) {
    const mailbox = refusalOfMailbox(text.split(LINE_END));
    if (mailbox) return mailbox;
    if (!lines.some((line) => PATCH_LINE.test(line)))
      return refusal('text with no mail header, tagged subject or diff');
  }

  const hasSubject = author !== undefined || SUBJECT_TAG.test(first);
  const bodyStart = hasSubject ? nextNonBlank(author === undefined ? 0 : nextNonBlank(0)) : 0;
  const mail = [
    `${PAGE_TEXT_FIELD}: yes`,
    ...(author === undefined ? [] : [`From: "${author.replace(/["\\]/g, '\\$&')}" <>`]),
    ...(hasSubject ? [`Subject: ${first}`] : []),
    'MIME-Version: 1.0',
    'Content-Type: text/plain; charset=utf-8',
    'Content-Transfer-Encoding: 8bit',
    '',
    ...lines.slice(bodyStart),
  ];
  return toBytes(`${mail.join('\n')}\n`);
}
