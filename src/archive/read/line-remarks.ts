// The remarks behind some lines of a patch, from all the revisions that led to it.
import { groups } from 'd3-array';
import { rowsOf } from '../../patch/diff/rows.ts';
import { comparablePart, followLines, type Part } from '../../patch/interdiff.ts';
import { baseName } from '../../patch/diff/paths.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { NotFound } from '../errors.ts';
import { readAnalysis, requireMail } from './mail.ts';
import { readSeriesRemarks, type SeriesRemark } from './series-remarks.ts';
import type { Location } from '../../query/location.ts';

/** People put a remark under the last line of what they mean, so one this many rows below still counts. */
const ROWS_BELOW = 2;

async function readParts(db: Database, messageId: string): Promise<Part[]> {
  const { patch } = await readAnalysis(db, (await requireMail(db, messageId)).id);
  return (patch?.files ?? []).map(comparablePart);
}

/** Those on earlier revisions are included if their line is among these, or was replaced by one of these. */
export async function readRemarksOnLines(
  db: Database,
  row: MessageRow,
  { path, first, last }: Location,
): Promise<{ items: SeriesRemark[]; complete: boolean }> {
  const file = (await readAnalysis(db, row.id)).patch?.files.find((each) => each.path === path);
  if (!file) throw new NotFound(`<${row.message_id}> does not change the file "${path}"`);
  const wanted = rowsOf(file).flatMap(({ newLine }, at) =>
    newLine !== null && newLine >= first && newLine <= last ? at : [],
  );
  const [top = Infinity, bottom = -Infinity] = [wanted[0], wanted.at(-1)];
  const overlaps = ([from, to]: [number, number]) => to >= top && from <= bottom + ROWS_BELOW;

  const { items, earlier, complete } = await readSeriesRemarks(db, row, row);
  const found = items.filter(
    (each) =>
      each.on.messageId === row.message_id &&
      each.path === path &&
      overlaps([each.row ?? -1, each.row ?? -1]),
  );
  const inherited = earlier.filter(
    (each) => each.current === row.message_id && baseName(each.path ?? '') === baseName(path),
  );
  for (const [messageId, remarks] of groups(inherited, ({ on }) => on.messageId)) {
    const parts = await readParts(db, messageId);
    const before =
      parts.find(({ name }) => name === path) ?? parts.find(({ name }) => name === remarks[0]?.path);
    const places = before ? followLines(before, comparablePart(file)) : [];
    for (const remark of remarks) {
      const place = remark.path === before?.name ? places[remark.row ?? -1] : undefined;
      if (place && overlaps(place)) found.push(remark);
    }
  }
  return { items: found, complete };
}
