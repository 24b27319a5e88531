export const MBOXRD_SEPARATOR = 'From mboxrd@z Thu Jan  1 00:00:00 1970\n';

/** One entry of an mboxrd file, from which `splitMbox` gives back the same bytes. */
export function mboxEntry(raw: Buffer): Buffer {
  const escaped = raw.includes('From ')
    ? Buffer.from(raw.toString('latin1').replace(/(?<=^|\n)(?=>*From )/g, '>'), 'latin1')
    : raw;
  return Buffer.concat([Buffer.from(MBOXRD_SEPARATOR), escaped, Buffer.from('\n')]);
}
