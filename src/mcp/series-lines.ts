import { shortCommitId } from '../archive/phrases/commit.ts';
import { dayOf, idOf, inline, nameOf } from '../archive/phrases/lines.ts';
import type { Summary } from '../archive/read/records.ts';
import { remarkLines } from '../archive/read/remark-lines.ts';
import { describeSize, headingOfTurn } from '../archive/read/series-phrases.ts';
import type { RevisionEntry, SeriesRecord } from '../archive/read/series-record.ts';
import type { SeriesRemarks } from '../archive/read/series-remarks.ts';
import type { SeriesSummary } from '../archive/read/series-summary.ts';

const MAX_CAUSE_LENGTH = 160;

export function headingLines(series: SeriesRecord | SeriesSummary): string[] {
  const { key, title, version, from, date, state, waiting } = series;
  const turn = waiting
    ? `. ${headingOfTurn(waiting)} since ${dayOf(waiting.since)}: ${inline(waiting.reason)}`
    : '';
  return [
    `Series: ${inline(title)} ${idOf(key)}`,
    `v${version}, ${describeSize(series)}, by ${nameOf(from)}, ${dayOf(date)}, ${state}${turn}`,
  ];
}

function patchLine({
  series,
  title,
  added,
  removed,
  state,
  landed,
  reviews,
  checks,
  messageId,
}: Summary): string {
  const facts = [
    `+${added} -${removed}`,
    [state, ...landed.map(({ commit }) => `as ${shortCommitId(commit)}`)].join(' '),
    ...reviews
      .filter(({ fromSender }) => fromSender)
      .map((review) => `${inline(review.key)} ${nameOf(review)}`),
    ...checks.map((check) => `check ${inline(check.context)}: ${check.state}`),
  ];
  return `${series?.position}. ${inline(title)} (${facts.join(', ')}) ${idOf(messageId)}`;
}

/** Who asked for what a revision changed. It is brief, since the changes follow. */
export function causeLines({ key, earlier }: SeriesRemarks): string[] {
  const lines = earlier
    .filter(({ changedIn }) => changedIn?.key === key)
    .flatMap((remark) => {
      const text = remark.text.replace(/\s+/g, ' ');
      const start = text.length > MAX_CAUSE_LENGTH ? `${text.slice(0, MAX_CAUSE_LENGTH)}…` : text;
      return remarkLines({ ...remark, text: start, quote: [], replies: [] });
    });
  return lines.length > 0 ? ['', 'Remarks on what this revision changed:', ...lines] : [];
}

export function seriesLines(
  series: SeriesRecord,
  revisions: RevisionEntry[],
  remarks: SeriesRemarks,
  showsAll = false,
): string[] {
  const { base, applies, conflict, git } = series;
  const all = [...remarks.items, ...remarks.earlier];
  const shown = showsAll
    ? all
    : [...remarks.items, ...remarks.earlier.filter(({ untouched }) => untouched)].filter(
        ({ mark }) => mark === 'open',
      );
  return [
    ...(base ? [`Base: ${base.commit}${applies ? '; it still applies' : ''}`] : []),
    ...(conflict
      ? [`It fails in ${inline(conflict.file)} since commit ${shortCommitId(conflict.commit)}`]
      : []),
    ...(git ? [`git fetch ${git.url} ${git.ref}`] : []),
    '',
    'Patches:',
    ...series.patches.map(patchLine),
    ...(revisions.length > 1
      ? [
          '',
          'Revisions:',
          ...revisions.map(({ version, date, key }) => `- v${version}, ${dayOf(date)} ${idOf(key)}`),
        ]
      : []),
    '',
    `Remarks: ${showsAll ? all.length : `${shown.length} open, of ${all.length}`} on this revision and those before${remarks.complete ? '' : ', as far as they could be read'}`,
    ...shown.flatMap(remarkLines),
  ];
}
