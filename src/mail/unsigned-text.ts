// Anyone can send a signed mail again with more in it. This finds what a reader would see and no signature covers.
import { decode } from 'libmime/lib/charset';
import { footerStart } from './footer.ts';
import { cleanSubject, collapseSpace, readAuthor } from './mailinfo-fields.ts';
import { trimEnd } from './mailinfo-lines.ts';
import type { Mailinfo } from './mailinfo.ts';
import type { Part } from './parts.ts';
import { isPlainText } from './text.ts';

const ASCII_SAMPLE = 'Az09 +-~{\n';

const withText = (lines: string[]) => lines.map(trimEnd).filter(Boolean);

function beforeFooter(text: string): string[] {
  const lines = text.split('\n').map(trimEnd);
  if (lines.at(-1) === '') lines.pop();
  return withText(lines.slice(0, footerStart(lines)));
}

/** No signature covers a part's type and charset, so they must not make other text of its bytes. */
function isShownOtherwise(part: Part): boolean {
  if (part.bytes.length === 0) return false;
  return !isPlainText(part) || decode(Buffer.from(ASCII_SAMPLE), part.charset) !== ASCII_SAMPLE;
}

/** Of the fields that open a body, only the author and the subject are signed, and only in a mail with a patch. */
function hasUnsignedOpening({ opening, inBody, fields }: Mailinfo): boolean {
  const starts = opening.filter((line) => /^[^ \t\n]/.test(line));
  if (starts.length !== inBody.size || inBody.has('date')) return true;
  if (readAuthor(inBody.get('from') ?? '').hasDroppedName) return true;
  const [subject, shown = ''] = [inBody.get('subject'), fields.get('subject')];
  if (subject === undefined) return false;
  return (
    cleanSubject(subject) !== cleanSubject(shown) || !collapseSpace(shown).endsWith(collapseSpace(subject))
  );
}

/** `signed` and `rest` are the canonical body before and after the signature's length. */
export function hasUnsignedBody(info: Mailinfo, parts: Part[], signed: string, rest: string): boolean {
  if (beforeFooter(rest).length > 0 || hasUnsignedOpening(info)) return true;
  if (parts.some(isShownOtherwise)) return true;
  // git and our reader can disagree on where parts and lines end, so each line that we show must be one that it hashed.
  const covered = withText((info.opening.join('') + signed).split('\n'));
  return parts
    .flatMap(({ bytes }) => beforeFooter(bytes.toString('latin1')))
    .some((line, at) => line !== covered[at]);
}
