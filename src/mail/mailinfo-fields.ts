// How `git mailinfo` reads From and Subject. All strings here are binary, with one character for each byte.

const ENCODED_WORD = /=\?[^?]*\?([bq])\?([^?]*)\?=(?:[ \t\r\n]+(?==\?))?/gi;
const SUBJECT_PREFIX = /[ \t:]+|re:(?=[^])|\[[^\]]*\]/iy;
/** git puts the address in place of a longer name. */
const MAX_NAME_BYTES = 60;

/** JavaScript's own idea of white space includes the byte A0, which is part of many UTF-8 characters. */
export const collapseSpace = (text: string) => text.replace(/[ \t\r\n]+/g, ' ').replace(/^ | $/g, '');

export function decodeQuoted(text: string): string {
  return text.replace(/=(?:([\da-f]{2})|\n?$)/gi, (_, hex?: string) =>
    hex ? String.fromCharCode(Number.parseInt(hex, 16)) : '',
  );
}

export function decodeBase64(text: string): string {
  return Buffer.from(text.replace(/[^A-Za-z\d+/]/g, ''), 'base64').toString('latin1');
}

export function decodeWords(value: string): string {
  return value.replace(ENCODED_WORD, (_, encoding: string, text: string) =>
    /b/i.test(encoding) ? decodeBase64(text) : decodeQuoted(text.replaceAll('_', ' ')),
  );
}

export function cleanSubject(subject: string): string {
  let start = (SUBJECT_PREFIX.lastIndex = 0);
  while (SUBJECT_PREFIX.test(subject)) start = SUBJECT_PREFIX.lastIndex;
  return collapseSpace(subject.slice(start));
}

/** Drops the quotes, and the backslashes within quotes and comments. */
function unquote(value: string): string {
  let text = '';
  let isQuoted = false;
  let depth = 0;
  for (let at = 0; at < value.length; at++) {
    const character = value.charAt(at);
    if (character === '\\' && (isQuoted || depth > 0)) text += value.charAt(++at);
    else if (character === '"' && depth === 0) isQuoted = !isQuoted;
    else {
      if (character === '(' && !isQuoted) depth++;
      if (character === ')' && depth > 0) depth--;
      text += character;
    }
  }
  return text;
}

export interface Author {
  name: string;
  email: string;
  /** Whether the field has a name that git does not use. */
  hasDroppedName: boolean;
}

function splitAuthor(value: string): [name: string, email: string] {
  const text = unquote(value);
  const at = text.indexOf('@');
  if (at < 0) {
    const [, name = '', email = ''] = /^([^<]*)<([^>]*)>/.exec(value) ?? [];
    return [collapseSpace(name), email];
  }
  const start = Math.max(text.lastIndexOf(' ', at), text.lastIndexOf('<', at)) + 1;
  const end = at + text.slice(at).search(/[ \v\f>]|$/);
  const name = collapseSpace(text.slice(0, start).replace(/<$/, ' ') + text.slice(end + 1));
  return [name.replace(/^\((.*)\)$/s, '$1'), text.slice(start, end)];
}

export function readAuthor(value: string): Author {
  const [name, email] = splitAuthor(collapseSpace(value));
  const isUsable = name.length <= MAX_NAME_BYTES && !/[@<>]/.test(name);
  return { name: (isUsable && name) || email, email, hasDroppedName: !isUsable && name !== email };
}
