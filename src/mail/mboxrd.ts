export const MBOXRD_SEPARATOR = 'From mboxrd@z Thu Jan  1 00:00:00 1970\n';

/** Formats a mail as an entry of an mboxrd file. `splitMbox` reads the same bytes back. */
export function mboxEntry(raw: Buffer): Buffer {
  return mboxEntryAfter(MBOXRD_SEPARATOR, raw);
}

export function mboxEntryAfter(separator: string, raw: Buffer): Buffer {
  const escaped = raw.includes('From ')
    ? Buffer.from(raw.toString('latin1').replace(/(?<=^|\n)(?=>*From )/g, '>'), 'latin1')
    : raw;
  return Buffer.concat([Buffer.from(separator), escaped, Buffer.from('\n')]);
}
