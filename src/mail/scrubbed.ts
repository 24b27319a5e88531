/** An attachment that pipermail replaced with a note. Anyone can type such a note, so its URL is never asked. */
export interface ScrubbedAttachment {
  name: string | null;
  type: string | null;
  size: number | null;
  url: string | null;
}

interface Note {
  attachment: ScrubbedAttachment;
  /** The line after it. */
  end: number;
}

const DIVIDER = /^-{14} next part -{14}\s*$/;
const TRANSLATED_DIVIDER = /^-{8,20} ?[^-].{0,40}?-{8,20}\s*$/;
const NOTICE = /^An? .{1,60} was scrubbed\.\.\.\s*$/;
const FIELD = /^(name|type|size|desc|url|from|subject|date) ?: ?(.*)/i;
const TRANSLATED_FIELD = /^[^:：>]{1,30}[:：]\s*(.*)/;
const NOTE_MARKS = ['- next part -', ' was scrubbed...', '/attachments/'].map((mark) => Buffer.from(mark));
/** A note has at most five fields under its first line. */
const MAX_FIELDS = 5;
/** Mailman makes the folders from the date and a hash, and allows only these characters in the file's name. */
const ATTACHMENT_PATH = /\/(attachments\/\d{8}\/(?:[0-9a-f]{8}\/)?\w[\w.-]{0,200})$/;

/** Returns where an attachment lies under its archive's URL, or null if pipermail cannot have written this URL. */
export function attachmentPath(url: string): string | null {
  return ATTACHMENT_PATH.exec(url)?.[1] ?? null;
}

function withoutBrackets(url: string): string {
  return url.replace(/^<(.*)>$/, '$1');
}

function readEnglishNote(lines: string[], start: number): Note | null {
  const notice = lines[start] ?? '';
  if (!NOTICE.test(notice)) return null;
  const fields = new Map<string, string>();
  let end = start + 1;
  for (let field; (field = FIELD.exec(lines[end] ?? '')); end++) {
    fields.set(field[1]?.toLowerCase() ?? '', field[2]?.trim() ?? '');
    // A long subject or file name keeps the fold that it had in its header.
    if (!fields.has('url') && /^[ \t]+\S/.test(lines[end + 1] ?? '') && FIELD.test(lines[end + 2] ?? ''))
      end++;
  }
  const [name, url] = [fields.get('name'), fields.get('url')];
  const attachment = {
    name: name && name !== 'not available' ? name : null,
    type: fields.get('type') ?? (notice.includes('HTML') ? 'text/html' : null),
    size: Number.parseInt(fields.get('size') ?? '') || null,
    url: url === undefined ? null : withoutBrackets(url),
  };
  return { attachment, end };
}

/** A note in another language is known by its shape: a divider, a sentence, and fields that end in pipermail's URL. */
function readTranslatedNote(lines: string[], divider: number): Note | null {
  if (!TRANSLATED_DIVIDER.test(lines[divider] ?? '') || NOTICE.test(lines[divider + 1] ?? '')) return null;
  const values: string[] = [];
  for (let at = divider + 2; values.length < MAX_FIELDS; at++) {
    const value = TRANSLATED_FIELD.exec(lines[at] ?? '')?.[1]?.trim();
    if (value === undefined) return null;
    const url = withoutBrackets(value);
    if (attachmentPath(url)) {
      // The fields are those of the English notes, in the same order.
      const [name = null, type = '', size = '', mailSize = ''] = values;
      const attachment = /^[\w.+-]+\/[\w.+-]+$/.test(type)
        ? { name, type, size: Number.parseInt(size) || null, url }
        : values.length > 1
          ? { name: null, type: null, size: Number.parseInt(mailSize) || null, url }
          : { name, type: name === null ? 'text/html' : null, size: null, url };
      return { attachment, end: at + 1 };
    }
    values.push(value);
  }
  return null;
}

/** A quick test that spares most mail the reading of each line. */
export function mayHaveNotes(bytes: Buffer): boolean {
  return NOTE_MARKS.some((mark) => bytes.includes(mark));
}

/**
 * Reads pipermail's notes about removed attachments, and blanks them in `lines` to keep them out of the
 * body.
 */
export function takeScrubbedAttachments(lines: string[]): ScrubbedAttachment[] {
  const found: ScrubbedAttachment[] = [];
  for (let at = 0; at < lines.length; at++) {
    const note = readEnglishNote(lines, at) ?? readTranslatedNote(lines, at);
    if (note) found.push(note.attachment);
    if (note || DIVIDER.test(lines[at] ?? '')) lines.fill('', at, note?.end ?? at + 1);
  }
  return found;
}
