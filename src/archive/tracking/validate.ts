import { BadInput } from '../errors.ts';

export const MAX_LENGTH = { name: 100, path: 500, note: 1000, url: 2000, description: 4000 };

/** Refuses text that is too long or holds a NUL, which PostgreSQL cannot store. */
export function requireText(what: string, text: string | null | undefined, maxLength: number): void {
  if (text?.includes('\0')) throw new BadInput(`${what} holds a NUL character`);
  if (text && Array.from(text).length > maxLength)
    throw new BadInput(`${what} is longer than ${maxLength} characters`);
}

/** Refuses a name that is empty, too long or has control characters. */
export function requireName(what: string, name: string): void {
  if (name.trim() === '') throw new BadInput(`${what} is empty`);
  if (/\p{Cc}/u.test(name.trim()))
    throw new BadInput(`${what} holds a line break or another control character`);
  requireText(what, name, MAX_LENGTH.name);
}
