import { FIELDS } from './fields.ts';
import { QueryError } from './tree.ts';

/**
 * A subject starts with a tag such as `[PATCH v2]`, or with a subsystem or `Re` before a colon and a
 * space.
 */
const SUBJECT_OPENING = /^\s*(?:\[|([\w./-]+):\s)/;
/** Matches an error number, a compiler flag, or the end of a statement or an argument. */
const CODE_WITH_MINUS = /^-(?:E[A-Z0-9]{2,}\b|W[a-z]+[-=]|[\w.>-]+\)*[;,]$)/;

/**
 * Whether a query looks like a pasted subject. Its operators are then plain text, as in `[PATCH -next] do
 * NOT free [a,b)`.
 */
export function isPastedSubject(query: string): boolean {
  const opening = SUBJECT_OPENING.exec(query);
  const name = opening?.[1]?.toLowerCase();
  return opening !== null && (name === undefined || !FIELDS.has(name));
}

/** Whether a word's minus sign belongs to code, as in `return -EINVAL;`. */
export function isCodeWithMinus(word: string): boolean {
  return CODE_WITH_MINUS.test(word);
}

/** Whether a query looks like a pasted error, such as `open01.c:42: TFAIL: file is NOT there` or `task:init pid:1`. */
export function isPastedError(query: string): boolean {
  const names = [...query.matchAll(/(?<!\S)([a-z_]+):\w/gi)].map(([, name = '']) => name.toLowerCase());
  return /\w: /.test(query) || names.filter((name) => !FIELDS.has(name)).length > 1;
}

/** Whether a prefix could take this value. In a pasted error, `state:D` is text. */
export function isValueOf(field: string, text: string): boolean {
  try {
    return FIELDS.get(field)?.({ text, position: 0, now: 0 }) !== null;
  } catch (error) {
    if (error instanceof QueryError) return false;
    throw error;
  }
}
