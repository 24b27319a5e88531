/** An attachment that pipermail replaced with a note. Its URL is recorded, never fetched. */
export interface ScrubbedAttachment {
  name: string | null;
  type: string | null;
  size: number | null;
  url: string | null;
}

const DIVIDER = /^-{14} next part -{14}\s*$/;
const NOTICE = /^An? .{1,60} was scrubbed\.\.\.\s*$/;
const FIELD = /^(name|type|size|desc|url|from|subject|date) ?: ?(.*)/i;

/**
 * Reads pipermail's notes about removed attachments, and blanks them in `lines` to keep them out of the
 * body.
 */
export function takeScrubbedAttachments(lines: string[]): ScrubbedAttachment[] {
  const found: ScrubbedAttachment[] = [];
  for (let at = 0; at < lines.length; at++) {
    const notice = lines[at] ?? '';
    if (DIVIDER.test(notice)) lines[at] = '';
    if (!NOTICE.test(notice)) continue;

    const fields = new Map<string, string>();
    lines[at] = '';
    for (let field; (field = FIELD.exec(lines[at + 1] ?? '')); lines[++at] = '') {
      fields.set(field[1]?.toLowerCase() ?? '', field[2]?.trim() ?? '');
    }
    const name = fields.get('name');
    found.push({
      name: name && name !== 'not available' ? name : null,
      type: fields.get('type') ?? (notice.includes('HTML') ? 'text/html' : null),
      size: Number.parseInt(fields.get('size') ?? '') || null,
      url: fields.get('url')?.replace(/^<(.*)>$/, '$1') ?? null,
    });
  }
  return found;
}
