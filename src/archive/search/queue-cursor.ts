// A page of the queue starts at a place and not at a number, since series leave the queue while it is read.
import type { QueueCursor, QueuePosition } from '../../store/search/queue.ts';
import { BadInput } from '../errors.ts';

export function encodeQueueCursor({ since, key }: QueuePosition, isBackwards = false): string {
  return Buffer.from(`${isBackwards ? '<' : ''}${since} ${key}`).toString('base64url');
}

export function decodeQueueCursor(cursor: string): QueueCursor {
  const [, mark, since, key] =
    /^(<?)(-?\d{1,15}) ([^\0]+)$/.exec(Buffer.from(cursor, 'base64url').toString()) ?? [];
  if (!key) throw new BadInput('the cursor is not one that the queue gave; start again without it');
  return { since: Number(since), key, isBackwards: mark === '<' };
}
