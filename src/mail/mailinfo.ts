// What `git mailinfo --encoding=utf-8 --no-scissors` makes of a mail. Strings are binary.
// With that option git converts no charset, whatever its manual says, so the bytes are signed as they were sent.
import { decodeWords } from './mailinfo-fields.ts';
import { MailinfoLines } from './mailinfo-lines.ts';

export interface Mailinfo {
  /** The fields of the header, and those at the start of the body that replace them. Names are in lower case. */
  fields: Map<string, string>;
  inBody: Map<string, string>;
  /** The lines at the start of the body that git takes for fields, and leaves out of the message. */
  opening: string[];
  /** The commit message, followed by the patch. */
  text: string;
}

const PATCH_START = /^(?:diff -|Index: |--- (?![ \t\r\n])|---[ \t\r]*\n)/;
const QUOTED_SEPARATOR = /^>From [\da-f]{40} Mon Sep 17 00:00:00 2001\n/;
const IN_BODY_FIELD = /^(from|subject|date):[ \t]*/i;

function readOpening(body: string[]): { length: number; fields: Map<string, string> } {
  const fields = new Map<string, string>();
  let at = 0;
  for (let line; (line = body[at]) !== undefined;) {
    const [start = '', written] = IN_BODY_FIELD.exec(line) ?? [];
    const name = written?.toLowerCase();
    if (name && !fields.has(name)) {
      const pieces = [line.slice(start.length)];
      while (/^[ \t]/.test(body[++at] ?? '')) pieces.push(body[at] ?? '');
      fields.set(name, decodeWords(pieces.join('').replaceAll('\n', '')));
      if (body[at] === '\n') return { length: at + 1, fields };
      continue;
    }
    if (/^\[PATCH\][ \t\r\n]/.test(line)) fields.set('subject', line);
    else if (line !== '\n' && !QUOTED_SEPARATOR.test(line)) break;
    at++;
  }
  return { length: at, fields };
}

/** Throws UnreadableMail if parts are nested too deeply. */
export function readMailinfo(raw: Buffer): Mailinfo {
  const { fields, body } = new MailinfoLines(raw.toString('latin1'));
  const opening = readOpening(body);
  const rest = body.slice(opening.length);
  return {
    fields,
    inBody: rest.some((line) => PATCH_START.test(line)) ? opening.fields : new Map(),
    opening: body.slice(0, opening.length),
    text: rest.join(''),
  };
}
