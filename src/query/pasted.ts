import { FIELDS } from './fields.ts';

/** How a subject opens: `[PATCH v2]`, or a subsystem or `Re` with a colon and a space. */
const SUBJECT_OPENING = /^\s*(?:\[|([\w./-]+):\s)/;
/** An error number, a compiler's flag, or the end of a statement or an argument. */
const SIGNED_CODE = /^-(?:E[A-Z0-9]{2,}\b|W[a-z]+[-=]|[\w.>-]+\)*[;,]$)/;

/** A pasted subject means its signs as text: `[PATCH -next] do NOT free [a,b)`. */
export function isPastedSubject(query: string): boolean {
  const opening = SUBJECT_OPENING.exec(query);
  const name = opening?.[1]?.toLowerCase();
  return opening !== null && (name === undefined || !FIELDS.has(name));
}

/** Whether a word's minus sign belongs to code, as in `return -EINVAL;`. */
export function isSignedCode(word: string): boolean {
  return SIGNED_CODE.test(word);
}
