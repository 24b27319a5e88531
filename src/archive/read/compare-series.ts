import { pairPatches } from '../../assemble/pair-patches.ts';
import { comparableLines, interdiff } from '../../patch/interdiff.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import type { IndexedMail } from '../../store/index/messages.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { NotFound } from '../errors.ts';
import { readAnalysis, requireMail } from './mail.ts';
import { isCurrentPatch, loadSeriesMails } from './series-mbox.ts';
import { readSeries } from './series-record.ts';

export interface PatchComparison {
  change: 'unchanged' | 'changed' | 'added' | 'dropped';
  title: string;
  before: string | null;
  after: string | null;
  /** The change to the commit message and the diff. */
  interdiff: string;
}

async function textOf(db: Database, { row }: IndexedMail): Promise<string[]> {
  const { patch } = await readAnalysis(db, row.id);
  return patch ? [patch.subject.title, '', ...patch.message, '', ...comparableLines(patch.files)] : [];
}

/** What changed from one series to another, patch by patch. */
export async function compareSeries(
  db: Database,
  from: MessageRow,
  to: MessageRow,
): Promise<PatchComparison[]> {
  const earlier = (await loadSeriesMails(db, from)).filter(isCurrentPatch);
  const later = (await loadSeriesMails(db, to)).filter(isCurrentPatch);
  const pairs = pairPatches(earlier, later);
  const titleOf = ({ facts }: IndexedMail) => facts.seriesPart?.title ?? '';

  const compared: PatchComparison[] = [];
  for (const after of later) {
    const before = pairs.get(after);
    const lines = before ? interdiff(await textOf(db, before), await textOf(db, after)) : [];
    const change = before ? (lines.length > 0 ? 'changed' : 'unchanged') : 'added';
    compared.push({
      change,
      title: titleOf(after),
      before: before?.facts.messageId ?? null,
      after: after.facts.messageId,
      interdiff: lines.join('\n'),
    });
  }
  const kept = new Set(pairs.values());
  for (const before of earlier.filter((patch) => !kept.has(patch))) {
    compared.push({
      change: 'dropped',
      title: titleOf(before),
      before: before.facts.messageId,
      after: null,
      interdiff: '',
    });
  }
  return compared;
}

/** Compares a series with the one that holds the Message-ID `from`, or else with its previous revision. */
export async function compareWithRevision({ read: db }: Store, options: { row: MessageRow; from?: string }) {
  const { key, previous } = await readSeries(db, options.row);
  const from = options.from ?? previous;
  if (from === null) throw new NotFound(`the series <${key}> has no earlier revision; name one with ?from=`);
  return { from, to: key, items: await compareSeries(db, await requireMail(db, from), options.row) };
}
