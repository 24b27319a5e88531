import { buffer } from 'node:stream/consumers';
import { mboxEntry } from '../../mail/mboxrd.ts';
import { withUnixLineEnds } from '../../mail/parts.ts';
import { diffBytes } from '../../patch/section.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { loadRows, type IndexedMail } from '../../store/index/messages.ts';
import { loadIdsAfter } from '../../store/read/lists.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { NotFound, Unprocessable } from '../errors.ts';
import { planDependencies } from '../references/plan.ts';
import { isCurrentPatch } from '../settle/current-patch.ts';
import { readAnalysis, readRaw } from './mail.ts';
import { loadSeriesMails, patchesMbox, type TrailerOptions } from './series-mbox.ts';
import { loadBase } from '../../store/bases/bases.ts';
import { toBaseFields } from '../settle/base-fields.ts';
import { isOpen } from '../settle/state-rules.ts';

/** This bounds the memory that a download of any length takes. */
const PORTION_BYTES = 1024 * 1024;

/** The bytes of a mail's diff, as they were sent. */
export async function readDiff(db: Database, row: MessageRow): Promise<Buffer> {
  if (!row.has_diff) throw new NotFound(`<${row.message_id}> has no diff`);
  const { sections } = await readAnalysis(db, row.id);
  return Buffer.concat(sections.map(diffBytes));
}

/** The mails of a series for `git am`. A cover letter alone is refused, since its mbox would be empty. */
export async function loadSeriesToApply(db: Database, row: MessageRow): Promise<IndexedMail[]> {
  const members = await loadSeriesMails(db, row);
  if (!members.some(isCurrentPatch))
    throw new NotFound(`the archive has no patch of the series <${row.message_id}>`);
  return members;
}

export interface MboxOptions extends TrailerOptions {
  /** Leaves out the patches that have landed or were closed, unless the open ones need them. */
  remaining?: boolean;
  /** Puts in front the patches of its dependencies that have not landed. */
  dependencies?: boolean;
}

async function filterRemaining(db: Database, { series, id, message_id }: MessageRow, patches: MessageRow[]) {
  const { applies, remaining } = toBaseFields(await loadBase(db, series ?? id));
  const left = patches.filter((patch) =>
    applies === null
      ? isOpen(patch.state)
      : patch.state !== 'accepted' && (remaining?.includes(patch.message_id) ?? true),
  );
  if (left.length === 0)
    throw new NotFound(`no patch of the series <${message_id}> is open, so nothing remains to apply`);
  return left;
}

/** The patches of a series' mbox. Dependencies that cannot all be given are refused, since the mbox would look whole. */
export async function loadMboxPatches(
  db: Database,
  row: MessageRow,
  { dependencies, remaining }: MboxOptions,
) {
  const all = (await loadSeriesToApply(db, row)).filter(isCurrentPatch).map((patch) => patch.row);
  const own = remaining ? await filterRemaining(db, row, all) : all;
  if (!dependencies) return own;
  const { patches, problems } = await planDependencies(db, row.series ?? row.id);
  if (problems.some(({ blocksMbox }) => blocksMbox))
    throw new Unprocessable(
      `the series cannot be given with its dependencies: ${problems.map(({ message }) => message).join('; ')}`,
    );
  return [...patches.flatMap((patch) => (patch.commit ? [] : patch.row)), ...own];
}

/** The entries of a series' mbox for `git am`. */
export async function readSeriesMbox(
  { read: db }: Store,
  { row, ...options }: MboxOptions & { row: MessageRow },
): Promise<Buffer[]> {
  const entries: Buffer[] = [];
  for await (const entry of patchesMbox(db, await loadMboxPatches(db, row, options), options))
    entries.push(entry);
  return entries;
}

export async function readAttachment(
  { read: db }: Store,
  { row, index }: { row: MessageRow; index: number },
) {
  const attachment = (await readAnalysis(db, row.id)).mail.attachments[index];
  if (!attachment) throw new NotFound(`<${row.message_id}> has no attachment ${index}`);
  return { name: attachment.name, bytes: attachment.bytes };
}

/** Formats the first of these mails. `mails` says how many the portion holds, which is at least one. */
export async function readPortion(ids: number[], format: (id: number) => Promise<Buffer>) {
  const entries: Buffer[] = [];
  let length = 0;
  for (const id of ids) {
    const entry = await format(id);
    entries.push(entry);
    length += entry.length;
    if (length >= PORTION_BYTES) break;
  }
  return { bytes: Buffer.concat(entries), mails: entries.length };
}

/** The first of these mails as mboxrd. */
export function readMboxPortion({ read: db }: Store, { ids }: { ids: number[] }) {
  return readPortion(ids, async (id) => mboxEntry(withUnixLineEnds(await readRaw(db, id))));
}

/** The next mails of a list as mboxrd, in the order of storing. `last` is the `after` of the next portion, or null at the end. */
export function readListPortion(
  store: Store,
  { list, after, limit }: { list?: string; after: number; limit: number },
) {
  // Without a snapshot, a mail that is removed between the two reads would break off the download.
  return store.snapshot(async (read) => {
    const ids = await loadIdsAfter(read, list, after, limit);
    const { bytes, mails } = await readMboxPortion({ ...store, read }, { ids });
    return { bytes, last: ids[mails - 1] ?? null };
  });
}

/** The first of these patches of a list, for `git am`. */
export async function readPatchesPortion({ read: db }: Store, { ids }: { list: string; ids: number[] }) {
  return readPortion(ids, async (id) => buffer(patchesMbox(db, await loadRows(db, 'id', [id]))));
}
