// Patchwork keeps a mail's header, text and diff, but not its MIME parts or signature, and adds tags when it serves it.
import { createHash, hash } from 'node:crypto';
import { bodyOffset } from '../mail/header.ts';
import { identityOf } from '../mail/person.ts';
import type { Analysis } from './analyse.ts';
import { asksToBeIgnored } from './notice.ts';
import { parseTrailers } from './trailers.ts';

/** Marks a mail that was rebuilt from the fields of Patchwork's API, and so has no added tags. */
export const REBUILT_FIELD = 'X-Patchtrail-Rebuilt-From';

/** Patchwork's own fields stand first in the header. */
const MARK_WITHIN_BYTES = 64 * 1024;
const FIRST_MARK = new RegExp(`^(received|x-patchwork-id|${REBUILT_FIELD})[ \\t]*:`, 'im');
const SIGNATURE_START = /^(?:-- |_+)\r?$/;
/** Patchwork ends the commit message at either, and writes three dashes in their place. */
const MESSAGE_END = /^---?$/;
/** Patchwork takes such a line for the start of a diff, and moves it to the end. */
const STRAY_DIFF_HEADER = /^(?:diff -|index [0-9a-f]|Index: |--- \S)/;
const ADDED_TAG = /^(?:[a-z-]+-by|fixes):/i;
/** Each tag that may have been added costs a hash. */
const MAX_ADDED_TAGS = 100;
const HASH_LENGTH = 16;

/**
 * Each mail server puts a Received field on top, so a mark below one was written by the mail's sender.
 * A mark above all of them can only have come through the operator.
 */
function markOf(raw: Buffer): 'served' | 'rebuilt' | null {
  const start = raw.subarray(0, MARK_WITHIN_BYTES);
  const field = FIRST_MARK.exec(start.toString('latin1', 0, bodyOffset(start)))?.[1]?.toLowerCase();
  if (field === undefined || field === 'received') return null;
  return field === 'x-patchwork-id' ? 'served' : 'rebuilt';
}

export const isFromPatchwork = (raw: Buffer) => markOf(raw) !== null;

function withoutTransportDamage(diffLine: string): string {
  const line = diffLine.endsWith('\r') ? diffLine.slice(0, -1) : diffLine;
  return line === ' ' ? '' : line;
}

/** Splits a mail into prose and diffs. Of a signature only the trailers stay, since they would count. */
function keptLines({ sections }: Analysis): { prose: string[]; diffs: string[] } {
  const [prose, diffs, strays]: [string[], string[], string[]] = [[], [], []];
  for (const { lines, files } of sections) {
    let [file, isSignature] = [0, false];
    lines.forEach((line, at) => {
      while (at >= (files[file]?.end ?? Infinity)) file++;
      if (at >= (files[file]?.start ?? Infinity)) diffs.push(withoutTransportDamage(line));
      else if ((isSignature ||= SIGNATURE_START.test(line))) {
        if (parseTrailers([line.trim()]).length > 0) prose.push(line.trim());
      } else if (STRAY_DIFF_HEADER.test(line)) strays.push(line.trim());
      else {
        const text = line.trim();
        // A Patchwork that was filled from an mbox keeps the mbox's escapes.
        if (text !== '') prose.push(text.includes('>From ') ? text.replace(/^>+(?=From )/, '') : text);
      }
    });
  }
  return { prose, diffs: strays.concat(diffs) };
}

/** Hashes what Patchwork keeps of a mail: once, and once more for each tag that Patchwork may have added. */
export function hashKeptText(raw: Buffer, analysis: Analysis): string[] {
  const { mail, subject } = analysis;
  const mark = markOf(raw);
  const { prose, diffs } = keptLines(analysis);
  const separator = prose.findIndex((line) => MESSAGE_END.test(line));
  const messageEnd = separator < 0 ? prose.length : separator;
  // Patchwork adds its tags at the end of the commit message, after the author's sign-off.
  const isAdded = (at: number) => mark === 'served' && ADDED_TAG.test(prose[at] ?? '');
  const signOff = prose.findIndex((line) => /^signed-off-by:/i.test(line));
  let ownEnd = messageEnd;
  while (messageEnd - ownEnd < MAX_ADDED_TAGS && ownEnd - 1 !== signOff && isAdded(ownEnd - 1)) ownEnd--;

  // A copy with another place in the threads or the queue could hide the patch.
  const place = [subject, identityOf(mail.from), mail.date, mail.references, asksToBeIgnored(analysis)];
  const rest = hash(
    'sha256',
    [JSON.stringify(place), ...prose.slice(messageEnd + 1), '\0', ...diffs].join('\n').trimEnd(),
  );
  const message = createHash('sha256')
    .update(rest)
    .update(
      prose
        .slice(0, ownEnd)
        .map((line) => `${line}\n`)
        .join(''),
    );
  const digest = () => message.copy().digest('base64').slice(0, HASH_LENGTH);
  const hashes = [digest()];
  for (const tag of prose.slice(ownEnd, messageEnd)) {
    message.update(`${tag}\n`);
    hashes.push(digest());
  }
  return hashes;
}
