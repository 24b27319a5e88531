import { listMissing } from '../../assemble/series.ts';
import { toAmMail } from '../../patch/am-mail.ts';
import { loadMails, type IndexedMail } from '../../store/index/messages.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { NotFound } from '../errors.ts';
import { encodeSegment } from '../phrases/segment.ts';
import { loadAddedTrailers } from './added-trailers.ts';
import { readAnalysis } from './mail.ts';
import { isCurrentPatch } from '../settle/current-patch.ts';

/** The mails of a series by position, with each replaced patch just before its replacement. */
export async function loadSeriesMails(db: Database, row: MessageRow): Promise<IndexedMail[]> {
  if (row.series === null)
    throw new NotFound(
      `<${row.message_id}> is in no series: expected a patch or cover, got a mail of the kind "${row.kind}"`,
    );
  const members = await loadMails(db, 'series', [row.series]);
  return members.sort(
    ({ row: a }, { row: b }) =>
      (a.position ?? 0) - (b.position ?? 0) || b.replaced - a.replaced || a.date - b.date,
  );
}

/** The first positions that no mail fills, and how many there are in all. */
export function missingPositions(members: IndexedMail[], total: number | null) {
  const filled = new Set(members.map(({ row }) => row.position ?? 0));
  const present = [...filled].filter((at) => at >= 1 && at <= (total ?? 0)).length;
  return { missing: listMissing(total, (at) => filled.has(at)), missingCount: (total ?? 0) - present };
}

export function subjectTagOf({ version, position }: MessageRow, total: number | null | undefined): string {
  return `[PATCH${(version ?? 1) === 1 ? '' : ` v${version}`}${total ? ` ${position}/${total}` : ''}]`;
}

export interface TrailerOptions {
  /** Also adds the trailers that a reply gave in someone else's name. */
  allTags?: boolean;
  /** The archive's URL, with which each patch gets a Link trailer to its mail. */
  linkTo?: string;
}

/** Patches as an mbox for `git am`. */
export async function* patchesMbox(
  db: Database,
  rows: MessageRow[],
  { allTags, linkTo, format = toAmMail }: TrailerOptions & { format?: typeof toAmMail } = {},
): AsyncGenerator<Buffer> {
  const { statusOf, trailersOf } = await loadAddedTrailers(db, rows, allTags);
  for (const row of rows) {
    const analysis = await readAnalysis(db, row.id);
    const link = {
      key: 'Link',
      value: `${linkTo}/r/${encodeSegment(row.message_id)}`,
      name: null,
      email: null,
    };
    const tags = [...trailersOf(row), ...(linkTo === undefined ? [] : [link])];
    if (analysis.patch)
      yield format(analysis, analysis.patch, tags, subjectTagOf(row, statusOf(row).series?.total));
  }
}

/** The current patches of a series, as `patchesMbox` gives them. */
export function seriesMbox(db: Database, members: IndexedMail[], options?: { allTags?: boolean }) {
  const rows = members.filter(isCurrentPatch).map(({ row }) => row);
  return patchesMbox(db, rows, options);
}
