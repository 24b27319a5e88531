import { group, groups } from 'd3-array';
import { formatCount } from '../../archive/phrases/count.ts';
import { describeLines } from '../../archive/read/landing-phrases.ts';
import type { SeriesRecord } from '../../archive/read/series-record.ts';
import type { CheckRecord } from '../../archive/read/check-record.ts';
import type { CheckSummary } from '../../archive/read/check-summary.ts';
import type { Links } from '../links.ts';
import { CheckSummaryBadge } from './components.tsx';
import { Checks } from './tracking.tsx';
import { useMayTriage } from './triage/forms.tsx';
import { RetestForm } from './triage/retest-form.tsx';

/** A check that every patch has is listed once. Any other check says which patches it is on. */
function checksOf({ patches }: SeriesRecord): CheckRecord[] {
  const all = patches.flatMap(({ checks, series }) =>
    checks.map((check) => ({ check, at: series?.position })),
  );
  return [...group(all, ({ check }) => JSON.stringify(check)).values()].flatMap((same) => {
    const where = same.length < patches.length ? ` on patch ${same.map(({ at }) => at).join(', ')}` : '';
    return same[0] ? { ...same[0].check, context: same[0].check.context + where } : [];
  });
}

function Summary({ summary }: { summary: CheckSummary }) {
  const { contexts, untested } = summary;
  const counts = groups(contexts, ({ state }) => state).map(([state, same]) => `${same.length} ${state}`);
  const outdated = [...new Set(contexts.flatMap((each) => each.outdated))].sort((a, b) => a - b);
  const unchecked = untested.filter((position) => !outdated.includes(position));
  const awaited = contexts.flatMap((each) => (each.outdated.length > 0 ? each.context : []));
  return (
    <p>
      <CheckSummaryBadge summary={summary} /> {formatCount(contexts.length, 'context')}: {counts.join(', ')}.
      {outdated.length > 0 &&
        ` Since patch ${describeLines(outdated)} was resent, there is no new result for ${awaited.join(', ')}.`}
      {unchecked.length > 0 && ` There is no check on patch ${describeLines(unchecked)}.`}
    </p>
  );
}

export function SeriesChecks({ series }: { series: SeriesRecord; links: Links }) {
  const { key, patches, checkSummary: summary } = series;
  const mayRetest = useMayTriage(patches[0]?.lists ?? []) && patches.length > 0;
  if (!summary && !mayRetest) return null;
  const checks = checksOf(series);
  return (
    <>
      <h2>Checks</h2>
      {summary ? <Summary summary={summary} /> : <p class="quiet">No check has been posted.</p>}
      {checks.length > 0 && <Checks checks={checks} />}
      {mayRetest && <RetestForm id={key} contexts={summary?.contexts.map(({ context }) => context) ?? []} />}
    </>
  );
}
