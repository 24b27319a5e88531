// What the archives that give their mail as mbox files over the web have in common.
import { peek, rejoin, type Chunks } from '../chunks.ts';
import { mailFileStart, SNIFFED_BYTES } from '../files/mail-file.ts';
import { startsMbox } from '../files/mbox-dialect.ts';
import { WrongContent } from './errors.ts';
import type { Spool } from './spool.ts';

/** A year of the busiest pipermail lists fits into this, unpacked. It is held on disk. */
export const MAX_MBOX_BYTES = 1024 * 1024 * 1024;
/** This lets the largest file come at half a megabyte a second. */
export const MBOX_TIMEOUT_MS = 35 * 60_000;
/** After this many files in a row, the fault is taken to be the site's. */
export const MAX_OUTAGES = 3;

/** Puts an answer into the spool, and refuses one that is neither empty nor an mbox. */
export async function spoolMbox(body: Chunks, url: URL, spool: Spool): Promise<void> {
  const { head, rest } = await peek(body, SNIFFED_BYTES);
  const { noise, start } = mailFileStart(head);
  if (start !== '' && !startsMbox(start)) throw new WrongContent('an mbox', url, head);
  await spool.fill(rejoin(head.subarray(noise), rest));
}
