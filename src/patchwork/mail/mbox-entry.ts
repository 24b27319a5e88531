// A mail as Patchwork's downloads give it.
import { toBytes } from '../../mail/charset.ts';
import { bodyOffset } from '../../mail/header.ts';
import { mboxEntryAfter } from '../../mail/mboxrd.ts';
import { withUnixLineEnds } from '../../mail/parts.ts';
import { formatAddress, toAmMail } from '../../patch/am-mail.ts';
import type { Analysis } from '../../patch/analyse.ts';
import type { Patch } from '../../patch/patch.ts';
import { proseLines } from '../../patch/section.ts';
import type { Trailer } from '../../patch/trailers.ts';

/** CI systems choose a tree by the tags in the subject, such as `[PATCH net-next v2 1/3]`. */
const SUBJECT_TAGS = /^(?:\[(?:(?!=\?)[ -Z^-~]){1,200}\] ?){1,5}/;
/** `git format-patch --base` writes these after the diff. */
const BASE_LINE = /^(?:base-commit|prerequisite-patch-id): [0-9a-f]{7,64}$/;
/** git would take these for a part of the diff. */
const STARTS_DIFF = /^(?:--- |\+\+\+ |@@ |diff -|Index: )/;

/** The separator has the date as C's `asctime` writes it. */
function separatorOf({ mail }: Analysis): string {
  const [weekday = '', day = '', month, year, time] = (mail.date ?? new Date(0)).toUTCString().split(/,? /);
  return `From patchwork ${weekday} ${month} ${day.replace(/^0/, ' ')} ${time} ${year}\n`;
}

function fieldsOf({ mail }: Analysis, id: number | undefined): Buffer {
  const submitter = `X-Patchwork-Submitter: ${formatAddress(mail.from)}\n`;
  return toBytes(id === undefined ? submitter : `${submitter}X-Patchwork-Id: ${id}\n`);
}

/** A cover or a pull request, as it came. */
export function toPatchworkMail(analysis: Analysis, raw: Buffer, id: number | undefined): Buffer {
  const mail = withUnixLineEnds(raw);
  const header = mail.toString('latin1', 0, bodyOffset(mail));
  // A copy that came from a Patchwork has that site's fields.
  const own = header.replace(/^x-patchwork-(?:id|submitter):.*\n(?:[ \t].*\n)*/gim, '');
  const parts = [fieldsOf(analysis, id), Buffer.from(own, 'latin1'), mail.subarray(header.length)];
  return mboxEntryAfter(separatorOf(analysis), Buffer.concat(parts));
}

/** A patch for `git am`, which keeps its recipients, its subject's tags and its notes. */
export function toPatchworkPatch(
  analysis: Analysis,
  patch: Patch,
  { id, reviews, defaultTag }: { id: number | undefined; reviews: Trailer[]; defaultTag: string },
): Buffer {
  const { mail, sections } = analysis;
  const copied = mail.header
    .written(['to', 'cc', 'in-reply-to', 'references'])
    .filter((byte) => byte !== 0x0d);
  const start = Buffer.concat([
    Buffer.from(separatorOf(analysis)),
    fieldsOf(analysis, id),
    ...(copied.length > 0 ? [copied, Buffer.from('\n')] : []),
  ]);
  const notes = [
    ...patch.notes.filter((line) => !BASE_LINE.test(line)),
    ...sections.flatMap(proseLines).filter((line) => BASE_LINE.test(line)),
  ].map((line) => (STARTS_DIFF.test(line) ? ` ${line}` : line));
  const tag = SUBJECT_TAGS.exec(mail.subject ?? '')?.[0].trim() ?? defaultTag;
  return toAmMail(analysis, patch, reviews, tag, { start, notes });
}
