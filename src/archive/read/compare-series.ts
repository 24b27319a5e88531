import { pairPatches } from '../../assemble/pair-patches.ts';
import type { Analysis } from '../../patch/analyse.ts';
import {
  COMMIT_MESSAGE,
  comparablePart,
  compareParts,
  interdiffText,
  isChanged,
  type Part,
  type PartChange,
} from '../../patch/interdiff.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import type { IndexedMail } from '../../store/index/messages.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { NotFound } from '../errors.ts';
import { explainAbsences, type Absence } from './absences.ts';
import { readAnalysis, requireMail } from './mail.ts';
import type { LineRemark, RemarkReader } from './remarks.ts';
import { loadSeriesMails } from './series-mbox.ts';
import { readSeries } from './series-record.ts';
import { isCurrentPatch } from '../settle/current-patch.ts';

export interface PatchComparison {
  change: 'unchanged' | 'changed' | 'added' | 'dropped';
  /** Why only one series has the patch, if that is not the author's choice. */
  reason: Absence | null;
  title: string;
  before: string | null;
  after: string | null;
  /** The commit message and each file, with the remarks on its earlier version. */
  parts: (PartChange & { remarks: LineRemark[] })[];
}

/** The message comes first, so the file with the index 0 is part 1. */
function partsOf({ patch }: Analysis): Part[] {
  if (!patch) return [];
  const message = { name: COMMIT_MESSAGE, lines: [patch.subject.title, '', ...patch.message] };
  return [message, ...patch.files.map(comparablePart)];
}

async function comparePatches(db: Database, before: IndexedMail, after: IndexedMail, reader?: RemarkReader) {
  const analysis = await readAnalysis(db, before.row.id);
  const earlier = partsOf(analysis);
  const remarks = (await reader?.read(before.row, analysis))?.items ?? [];
  return compareParts(earlier, partsOf(await readAnalysis(db, after.row.id))).map((change) => ({
    ...change,
    remarks: remarks.filter(({ file }) => earlier[file + 1] === change.before),
  }));
}

/** What changed from one series to another, patch by patch. Without a reader, it has no remarks. */
export async function compareSeries(
  db: Database,
  from: MessageRow,
  to: MessageRow,
  reader?: RemarkReader,
): Promise<PatchComparison[]> {
  const earlier = (await loadSeriesMails(db, from)).filter(isCurrentPatch);
  const later = (await loadSeriesMails(db, to)).filter(isCurrentPatch);
  const pairs = pairPatches(earlier, later);
  const absences = await explainAbsences(db, earlier, later, pairs);
  const titleOf = ({ facts }: IndexedMail) => facts.seriesPart?.title ?? '';

  const compared: PatchComparison[] = [];
  for (const after of later) {
    const before = pairs.get(after);
    const parts = before ? await comparePatches(db, before, after, reader) : [];
    compared.push({
      change: before ? (parts.some(isChanged) ? 'changed' : 'unchanged') : 'added',
      reason: absences.get(after) ?? null,
      title: titleOf(after),
      before: before?.facts.messageId ?? null,
      after: after.facts.messageId,
      parts,
    });
  }
  const kept = new Set(pairs.values());
  for (const before of earlier.filter((patch) => !kept.has(patch)))
    compared.push({
      change: 'dropped',
      reason: absences.get(before) ?? null,
      title: titleOf(before),
      before: before.facts.messageId,
      after: null,
      parts: [],
    });
  return compared;
}

/** Compares a series with the one that holds the Message-ID `from`, or else with its previous revision. */
export async function compareWithRevision({ read: db }: Store, options: { row: MessageRow; from?: string }) {
  const { key, previous } = await readSeries(db, options.row);
  const from = options.from ?? previous;
  if (from === null) throw new NotFound(`the series <${key}> has no earlier revision; name one with ?from=`);
  const compared = await compareSeries(db, await requireMail(db, from), options.row);
  const items = compared.map(({ parts, ...patch }) => ({ ...patch, interdiff: interdiffText(parts) }));
  return { from, to: key, items };
}
