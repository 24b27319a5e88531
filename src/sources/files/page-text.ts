import { legacyHookDecode } from '@exodus/bytes/encoding.js';
import { PAGE_TEXT_FIELD } from '../../mail/header.ts';

const AUTHOR_LINE = /^\[([^[\]]{1,200})\]$/;
const PATCH_LINE = /^(?:@@ -\d+(?:,\d+)? \+\d|diff --git |\*{15}$|signed-off-by:)/i;
const SUBJECT_TAG = /^(?:re: *)?\[[^\]]+\] *\S/i;

/**
 * Rebuilds a mail from an archive page saved as text: a subject line, `[Author]` and the body, or
 * the body alone. Returns null if the text does not look like such a page.
 */
export function mailFromPageText(bytes: Buffer): Buffer | null {
  const text = legacyHookDecode(bytes, 'utf-8');
  if (text.includes('\0')) return null;
  const lines = text.trimStart().split(/\r\n?|\n/);
  while (lines.at(-1) === '') lines.pop();

  const nextNonBlank = (after: number) => {
    const found = lines.findIndex((line, at) => at > after && line.trim() !== '');
    return found < 0 ? lines.length : found;
  };
  const first = lines[0]?.trim() ?? '';
  const author = AUTHOR_LINE.exec(lines[nextNonBlank(0)]?.trim() ?? '')?.[1];
  // A bracketed second line proves too little: a settings file has one, and the archive is public.
  const hasHeading = author !== undefined && (SUBJECT_TAG.test(first) || /^re:/i.test(first));
  if (!hasHeading && !lines.some((line) => PATCH_LINE.test(line))) return null;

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
  return Buffer.from(`${mail.join('\n')}\n`);
}
