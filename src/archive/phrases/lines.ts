// Plain text in which a mail cannot pass for the archive's own words: those start a line, and a mail's never do.
import { formatPerson, type Person } from '../../mail/person.ts';

const BREAK = /\r\n|[\n\r\v\f\x85\u2028\u2029]/;
/** Control characters, and those that reorder text or hide it from a person while a program reads it. */
const UNSAFE = /[^\P{Cc}\t]|[\u202a-\u202e\u2066-\u2069\u{e0000}-\u{e007f}]/gu;
const MAX_FIELD_LENGTH = 300;

/** A name, title or path from a mail, for use within a line. */
export function inline(text: string | null): string {
  return (text ?? '').slice(0, MAX_FIELD_LENGTH).split(BREAK).join(' ').replace(UNSAFE, '\ufffd');
}

export function indented(text: string, margin = '  '): string[] {
  return text.split(BREAK).map((line) => (line === '' ? '' : margin + line.replace(UNSAFE, '\ufffd')));
}

export const nameOf = ({ name, email }: Person) => inline(name ?? email ?? 'unknown sender');
export const personOf = (person: Person) => inline(formatPerson(person)) || 'unknown sender';
export const dayOf = (date: string | null) => date?.slice(0, 10) ?? 'no date';
/** A Message-ID is given whole, since the reader may ask for it. */
export const idOf = (messageId: string) => `<${indented(messageId, '').join(' ')}>`;
