// Fetches the attachments that pipermail scrubbed from a mail, where they can hold a patch.
import { asError } from 'catch-unknown';
import { MAX_MAIL_BYTES, UnreadableMail } from '../../mail/limits.ts';
import { readMail } from '../../mail/mail.ts';
import { withAttachments, type RestoredAttachment } from '../../mail/restored.ts';
import { attachmentPath, type ScrubbedAttachment } from '../../mail/scrubbed.ts';
import type { IncomingMail } from '../incoming.ts';
import { Refusal, RetryLater } from '../web/client.ts';
import { WrongContent } from '../web/errors.ts';
import { isMissing, type Site } from './site.ts';

/** A series that is sent as attachments rarely has more, and a stranger can type any number of notes. */
const MAX_ATTACHMENTS = 30;
/** What all the attachments of one mail may have. Lists refuse far smaller mail. */
const MAX_ATTACHMENT_BYTES = 8 * 1024 * 1024;
const PATCH_TYPE =
  /^text\/(?!html|(?:x-)?vcard|calendar)|patch|diff|mbox|gzip|bzip|^application\/(?:octet-stream|text|(?:x-)?unknown)/i;
const PATCH_NAME = /\.(?:patch|diff)(?:\.gz|\.bz2)?$/i;
const PAGE_START = /^\s*<(?:!doctype html|html|head|body|title|h1|\?xml)/i;

export interface Restoration {
  mail: IncomingMail;
  /** Why attachments were left out. */
  problems: string[];
  /** Whether one of them may be had later. */
  isWorthRetrying: boolean;
}

function canHoldPatch({ name, type, size }: ScrubbedAttachment): boolean {
  // A note with a size and no type stands for an enclosed mail, which pipermail keeps only as escaped HTML.
  if (type === null) return size === null;
  return PATCH_TYPE.test(type) || PATCH_NAME.test(name ?? '');
}

async function readNotes({ raw, size }: IncomingMail): Promise<ScrubbedAttachment[]> {
  // Base64 adds a third, and the mail must stay within its limit.
  if (size + 2 * MAX_ATTACHMENT_BYTES > MAX_MAIL_BYTES || !raw.includes('/attachments/')) return [];
  try {
    const { header, scrubbed } = await readMail(raw);
    // Pipermail leaves one plain text, so any other mail was not scrubbed by it.
    return /^(?:text\/plain|$)/i.test(header.value('content-type')) ? scrubbed : [];
  } catch (error) {
    if (error instanceof UnreadableMail) return [];
    throw error;
  }
}

async function fetchAttachment(site: Site, path: string, { size }: ScrubbedAttachment, maxBytes: number) {
  const { body, url } = await site.readAttachment(path, maxBytes);
  if (
    size === null ? body.length === 0 || PAGE_START.test(body.toString('utf8', 0, 100)) : size !== body.length
  )
    throw new WrongContent(size === null ? 'a text attachment' : `an attachment of ${size} bytes`, url, body);
  return body;
}

/** A note's URL is never asked: only its path under `attachments/` is, in the archive that is followed. */
export async function restoreAttachments(
  site: Site,
  mail: IncomingMail,
  onOutage: 'throw' | 'go on',
): Promise<Restoration> {
  const wanted = (await readNotes(mail)).flatMap((note, index) => {
    const path = attachmentPath(note.url ?? '');
    return path && canHoldPatch(note) ? { note, index, path } : [];
  });
  const problems = wanted.length > MAX_ATTACHMENTS ? [`only ${MAX_ATTACHMENTS} are fetched for a mail`] : [];
  const restored: RestoredAttachment[] = [];
  let [bytesLeft, isWorthRetrying] = [MAX_ATTACHMENT_BYTES, false];
  for (const { note, index, path } of wanted.slice(0, MAX_ATTACHMENTS)) {
    if ((note.size ?? 0) > bytesLeft) {
      problems.push(`${path} is over the limit of ${MAX_ATTACHMENT_BYTES} bytes for a mail's attachments`);
      continue;
    }
    try {
      const bytes = await fetchAttachment(site, path, note, bytesLeft);
      bytesLeft -= bytes.length;
      restored.push({ ...note, index, bytes });
    } catch (error) {
      if (isMissing(error)) continue;
      const isOutage = !(error instanceof Refusal);
      if (site.signal.aborted || error instanceof RetryLater || (isOutage && onOutage === 'throw'))
        throw error;
      problems.push(asError(error).message);
      isWorthRetrying ||= isOutage || error instanceof WrongContent;
    }
  }
  if (restored.length === 0) return { mail, problems, isWorthRetrying };
  const raw = withAttachments(mail.raw, restored);
  return { mail: { ...mail, raw, size: raw.length }, problems, isWorthRetrying };
}
