import type { Hit } from '../../store/search/hits.ts';
import { BadInput } from '../errors.ts';

/** The row at which a page ended, and what keeps later pages in step with the first. */
export interface Cursor extends Hit {
  newestId: number;
  now: number;
  isBackwards: boolean;
}

export function encodeCursor({ score, date, id, newestId, now, isBackwards }: Cursor): string {
  const text = [score, date, id, newestId, now].join() + (isBackwards ? '<' : '');
  return Buffer.from(text).toString('base64url');
}

export function decodeCursor(cursor: string): Cursor {
  const text = Buffer.from(cursor, 'base64url').toString();
  if (!/^-?\d{1,15}(?:,-?\d{1,15}){4}<?$/.test(text))
    throw new BadInput('the cursor is not one that a search gave; start again without it');
  const [score = 0, date = 0, id = 0, newestId = 0, now = 0] = text.replace('<', '').split(',').map(Number);
  return { score, date, id, newestId: Math.max(0, newestId), now, isBackwards: text.endsWith('<') };
}
