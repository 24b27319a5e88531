// How `git mailinfo` walks a mail: it takes every MIME part for text, and joins them. Strings are binary.
import { MAX_MIME_DEPTH, UnreadableMail } from './limits.ts';
import { decodeBase64, decodeQuoted, decodeWords } from './mailinfo-fields.ts';

const FIELD = /^(?:>?From |[!-9;-~]*:)/;

const splitLines = (text: string) => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

export function trimEnd(text: string): string {
  let end = text.length;
  while (end > 0 && ' \t\r\n'.includes(text.charAt(end - 1))) end--;
  return text.slice(0, end);
}

function parameter(value: string, name: string): string | undefined {
  const found = new RegExp(`${name}=(?:"([^"]*)|([^; \\t]*))`, 'i').exec(value);
  return found?.[1] ?? found?.[2];
}

function unflow(lines: string[], deletesSpace: boolean): string[] {
  const joined: string[] = [];
  let start = '';
  for (const line of lines) {
    const [text, unstuffed] = [line.replace(/\r?\n$/, ''), line.replace(/^ /, '')];
    const content = text.replace(/^ /, '');
    if (text !== '-- ' && content.endsWith(' ')) {
      start += deletesSpace ? content.slice(0, -1) : content;
      continue;
    }
    joined.push(...(text === '-- ' ? [start, line] : [start + unstuffed]));
    start = '';
  }
  return [...joined, start].filter(Boolean);
}

export class MailinfoLines {
  /** The last From and Subject, with their encoded words decoded. A part's header can replace neither. */
  readonly fields = new Map<string, string>();
  /** The decoded lines, with their line ends. */
  readonly body: string[] = [];
  private readonly lines: string[];
  private readonly boundaries: string[] = [];
  private at = 0;
  private encoding = '';
  private flowed: { deletesSpace: boolean } | null = null;

  constructor(mail: string) {
    this.lines = splitLines(mail.replace(/^[ \t\r\n]+/, ''));
    this.readHeader(true);
    if (this.boundaries.length > 0) this.takeUpToBoundary();
    else this.addText(this.takeUpToBoundary());
    while (this.at < this.lines.length) this.readPart();
  }

  private readHeader(isTop: boolean): void {
    while (FIELD.test(this.lines[this.at] ?? '')) {
      let field = trimEnd(this.lines[this.at++] ?? '');
      while (/^[ \t]/.test(this.lines[this.at] ?? ''))
        field += trimEnd(` ${this.lines[this.at++]?.slice(1)}`);
      const [start, name] =
        /^(from|subject|content-type|content-transfer-encoding):[ \t]*/i.exec(field) ?? [];
      if (start && name) this.readField(name.toLowerCase(), decodeWords(field.slice(start.length)), isTop);
    }
  }

  private readField(name: string, value: string, isTop: boolean): void {
    if (name === 'content-transfer-encoding') this.encoding = value;
    else if (name === 'content-type') this.readType(value);
    else if (isTop || !this.fields.has(name)) this.fields.set(name, value);
  }

  private readType(value: string): void {
    const has = (name: string, wanted: string) => parameter(value, name)?.toLowerCase() === wanted;
    this.flowed = has('format', 'flowed') ? { deletesSpace: has('delsp', 'yes') } : null;
    const boundary = parameter(value, 'boundary');
    if (boundary !== undefined && this.boundaries.push(`--${boundary}`) > MAX_MIME_DEPTH)
      throw new UnreadableMail(`MIME parts are nested over the limit of ${MAX_MIME_DEPTH} levels`);
  }

  private takeUpToBoundary(): string[] {
    const start = this.at;
    const boundary = this.boundaries.at(-1);
    if (boundary === undefined) this.at = this.lines.length;
    else while (this.lines[this.at]?.startsWith(boundary) === false) this.at++;
    return this.lines.slice(start, this.at);
  }

  /** Starts at a boundary. */
  private readPart(): void {
    if (this.lines[this.at++]?.startsWith(`${this.boundaries.at(-1)}--`)) {
      this.boundaries.pop();
      this.body.push('\n');
      this.takeUpToBoundary();
      return;
    }
    this.encoding = '';
    this.readHeader(false);
    // git drops the line that ends a part's header, and takes the next for text even if it is a boundary.
    const first = this.lines.slice(this.at + 1, (this.at += 2));
    this.addText([...first, ...this.takeUpToBoundary()]);
  }

  private addText(written: string[]): void {
    const isBase64 = /base64/i.test(this.encoding);
    const decoded =
      isBase64 || /quoted-printable/i.test(this.encoding)
        ? splitLines(written.map(isBase64 ? decodeBase64 : decodeQuoted).join(''))
        : written;
    for (const text of this.flowed ? unflow(decoded, this.flowed.deletesSpace) : decoded)
      this.body.push(text);
  }
}
