import { parseMailDate } from '../mail/date.ts';
import { Header } from '../mail/header.ts';

/** A mail whose date cannot be read is not. */
export function isBefore(raw: Buffer, time: number): boolean {
  try {
    return (parseMailDate(new Header(raw).text('date'))?.getTime() ?? time) < time;
  } catch {
    return false;
  }
}
