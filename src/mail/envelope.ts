// A mail server writes into a mail whom it was delivered to, and a stored mail's bytes are public.
import { splitFields, type WrittenField } from './fields.ts';
import { bodyOffset } from './header.ts';

const BLIND_COPY = /^(?:resent-)?bcc$/;
const ENVELOPE_FIELD =
  /^(?:return-path|(?:x-)?(?:delivered|envelope|apparently)-to|x-(?:original|rcpt|forwarded|resolved)-to|(?:x-)?original-recipient)$/;
/** These can repeat the address for bounces, into which a list writes each subscriber's (VERP). */
const BOUNCE_FIELD =
  /^(?:received(?:-spf)?|authentication-results|errors-to|sender|x-envelope-from|x-spamd-result)$/;
const VERP = /\+[^\s@<>=]{1,64}=[^\s@<>=]{1,255}(?=@)/g;
/** The "for" clause of a Received field, with the white space before it. */
const FOR_CLAUSE = /(?:\r?\n)?[ \t]{1,80}for\s{1,80}(?:<[^<>]{1,320}>|[^\s<>;@]{1,64}@[^\s<>;]{1,255})/gi;

/** Drops the line that a mail server puts in front of a mail, as in an mbox. */
export function withoutFromLine(raw: Buffer): Buffer {
  const line = /^From (?![ \t]*:)[^\n]*\n/.exec(raw.toString('latin1', 0, 1000));
  return raw.subarray(line?.[0].length ?? 0);
}

function signedNames({ value }: WrittenField): string[] {
  const names = /(?:^|;)h=([^;]*)/.exec(value.replaceAll(' ', ''))?.[1];
  return names?.toLowerCase().split(':') ?? [];
}

/**
 * Takes the envelope's addresses and Bcc out of a header, and leaves every other byte. What a DKIM signature covers
 * stays too, so that it can be verified. Servers write above a signature, so that is never what they added later.
 */
export function withoutEnvelope(raw: Buffer): Buffer {
  const signed = new Set<string>();
  const kept = splitFields(raw).map((field) => {
    const { name, text } = field;
    if (name === 'dkim-signature') for (const each of signedNames(field)) signed.add(each);
    if (BLIND_COPY.test(name)) return '';
    if (signed.has(name)) return text;
    if (ENVELOPE_FIELD.test(name)) return '';
    if (!BOUNCE_FIELD.test(name)) return text;
    return (name === 'received' ? text.replace(FOR_CLAUSE, '') : text).replace(VERP, '');
  });
  return Buffer.concat([Buffer.from(kept.join(''), 'latin1'), raw.subarray(bodyOffset(raw))]);
}
