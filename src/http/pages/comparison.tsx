import { group, sum } from 'd3-array';
import { formatCount } from '../../archive/phrases/count.ts';
import type { PatchComparison } from '../../archive/read/compare-series.ts';
import type { RevisionEntry, SeriesRecord } from '../../archive/read/series-record.ts';
import { headingOf, isChanged } from '../../patch/interdiff.ts';
import type { Links } from '../links.ts';
import { Badge } from './components.tsx';
import { PlainDiff } from './diff-view.tsx';
import { RemarkThreads } from './remarks.tsx';

const MAX_UNFOLDED_CHANGES = 5;

const dayOf = ({ date }: RevisionEntry) => date?.slice(0, 10) ?? 'no date';
const minuteOf = ({ date }: RevisionEntry) => date?.slice(0, 16).replace('T', ' ') ?? 'no date';

/** When a revision was sent, as exactly as it takes to tell it from others of the same version. */
function dateAmong(revision: RevisionEntry, revisions: RevisionEntry[]): string {
  const twins = (dateOf: typeof dayOf) =>
    revisions.filter((other) => other.version === revision.version && dateOf(other) === dateOf(revision));
  if (twins(dayOf).length === 1) return dayOf(revision);
  const sentTogether = twins(minuteOf);
  return minuteOf(revision) + (sentTogether.length > 1 ? ` (${sentTogether.indexOf(revision) + 1})` : '');
}

export const nameRevision = (revision: RevisionEntry, revisions: RevisionEntry[]) =>
  `v${revision.version} · ${dateAmong(revision, revisions)}`;

function ChangeBadge({ patch: { change, reason } }: { patch: PatchComparison }) {
  if (reason === 'landed') return <Badge tone="accepted">landed</Badge>;
  if (reason === null) return <Badge>{change}</Badge>;
  return <Badge tone="warning">{change === 'added' ? 'missing before' : 'not arrived'}</Badge>;
}

export interface ComparisonProps {
  links: Links;
  series: SeriesRecord;
  revisions: RevisionEntry[];
  /** What changed since the series with the key `from`. */
  comparison: { from: string; changes: PatchComparison[] } | null;
}

/** Remarks stand under their line. Those whose line is far from any change follow, each with that line. */
function PartView({ links, part }: { links: Links; part: PatchComparison['parts'][number] }) {
  const remarksAt = group(part.remarks, ({ row }): number | undefined => row);
  const shown = new Set(part.lines.map(({ earlier }) => earlier));
  const others = [...remarksAt].flatMap(([row, [first]]) =>
    first && !shown.has(row) ? { text: ` ${first.line ?? first.path}`, earlier: row } : [],
  );
  const lines: { text: string; earlier?: number }[] = [
    ...headingOf(part).map((text) => ({ text })),
    ...part.lines,
    ...(others.length > 0 ? [{ text: '… other lines with remarks' }, ...others] : []),
  ];
  const under = (at: number) => {
    const remarks = remarksAt.get(lines[at]?.earlier);
    return remarks && <RemarkThreads remarks={remarks} links={links} />;
  };
  return <PlainDiff lines={lines.map(({ text }) => text)} under={under} />;
}

function Change({ links, patch, isOpen }: { links: Links; patch: PatchComparison; isOpen: boolean }) {
  const { change, title, before, after } = patch;
  const parts = patch.parts.filter((part) => isChanged(part) || part.remarks.length > 0);
  const remarks = sum(parts, (part) => part.remarks.length);
  if (parts.length === 0)
    return (
      <div class="change">
        <ChangeBadge patch={patch} /> <a href={links.mail(after ?? before ?? '')}>{title}</a>
      </div>
    );
  return (
    <details class="change" open={isOpen}>
      <summary>
        <Badge>{change}</Badge> {title}{' '}
        {remarks > 0 && <span class="quiet">· {formatCount(remarks, 'remark')}</span>}
      </summary>
      <p class="actions">
        <a href={links.mail(before ?? '')}>The patch before</a>
        <a href={links.mail(after ?? '')}>The patch after</a>
      </p>
      {parts.map((part) => (
        <PartView links={links} part={part} />
      ))}
    </details>
  );
}

export function Comparison({ links, series, revisions, comparison }: ComparisonProps) {
  if (!comparison && revisions.length < 2) return null;
  const from = revisions.find(({ key }) => key === comparison?.from);
  // A version that was sent twice is told from its twin by its date.
  const hasTwin = revisions.some((other) => other !== from && other.version === from?.version);
  const earlier = from
    ? `v${from.version}${hasTwin ? ` of ${dateAmong(from, revisions)}` : ''}`
    : 'the other series';
  const newer = revisions.find(({ key, latest }) => latest && key !== series.key);
  const choice = (name: string, label: string, chosen: string | undefined) => (
    <label>
      {label}{' '}
      <select name={name}>
        {revisions.map((revision) => (
          <option value={revision.key} selected={revision.key === chosen}>
            {nameRevision(revision, revisions)}
          </option>
        ))}
      </select>
    </label>
  );
  return (
    <section id="changes">
      <h2>{comparison ? `Changes since ${earlier}` : 'Compare revisions'}</h2>
      {revisions.length > 1 && (
        <form class="compare" action={`${links.series(series.key)}#changes`}>
          {choice('from', 'From', comparison?.from ?? series.key)}
          {choice('to', 'to', comparison ? series.key : (newer ?? revisions.at(-1))?.key)}
          <button>Compare</button>
        </form>
      )}
      {comparison && (
        <p class="quiet legend">
          A line with − in the first column is only in the patch before, and one with + only in the patch
          after. Remarks are on the patch before.
        </p>
      )}
      {comparison?.changes.map((patch) => (
        <Change links={links} patch={patch} isOpen={comparison.changes.length <= MAX_UNFOLDED_CHANGES} />
      ))}
    </section>
  );
}
