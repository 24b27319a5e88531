import type { CheckRecord } from '../../archive/tracking/check-record.ts';
import type { PatchComparison } from '../../archive/read/compare-series.ts';
import type { RevisionEntry, SeriesRecord } from '../../archive/read/series-record.ts';
import type { Analysis } from '../../patch/analyse.ts';
import { formatCount } from '../../archive/phrases/count.ts';
import { describeMissing } from '../../archive/phrases/series.ts';
import { group } from 'd3-array';
import type { Links } from '../links.ts';
import { Badge, PatchBadges, NO_SUBJECT, Tabs, DateTime, PersonLink } from './components.tsx';
import { PlainDiff } from './diff-view.tsx';
import { Layout } from './layout.tsx';
import { MailBody } from './mail-body.tsx';
import { Warnings } from './warnings.tsx';
import { Checks } from './tracking.tsx';

const COVER_LINES = 300;
const MAX_UNFOLDED_CHANGES = 5;

interface SeriesProps {
  links: Links;
  origin: string;
  series: SeriesRecord;
  revisions: RevisionEntry[];
  changes: PatchComparison[];
  cover: Analysis | null;
}

function Changes({ links, changes }: Pick<SeriesProps, 'links' | 'changes'>) {
  return (
    <>
      {changes.map(({ change, title, before, after, interdiff }) => {
        const heading = (
          <>
            <Badge>{change}</Badge> <a href={links.mail(after ?? before ?? '')}>{title}</a>
          </>
        );
        return interdiff ? (
          <details class="change" open={changes.length <= MAX_UNFOLDED_CHANGES}>
            <summary>{heading}</summary>
            <PlainDiff text={interdiff} />
          </details>
        ) : (
          <div class="change">{heading}</div>
        );
      })}
    </>
  );
}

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

export function seriesPage({ links, origin, series, revisions, changes, cover }: SeriesProps) {
  const title = series.title || NO_SUBJECT;
  const checks = checksOf(series);
  const previous = revisions.find(({ key }) => key === series.previous);
  return (
    <Layout title={title} links={links}>
      <h1>{title}</h1>
      <p class="meta">
        <Badge>{series.state}</Badge> v{series.version} ·{' '}
        {formatCount(series.patches.length, 'patch', 'patches')} ·{' '}
        <PersonLink person={series.from} links={links} /> · <DateTime date={series.date} withTime /> ·{' '}
        <a href={links.thread(series.key)}>Thread</a>
      </p>
      {revisions.length > 1 && (
        <Tabs
          tabs={revisions.map(({ key, version, date }) => ({
            label: `v${version} · ${date?.slice(0, 10) ?? 'no date'}`,
            href: links.series(key),
            current: key === series.key,
          }))}
        />
      )}
      {series.missing.length > 0 && (
        <p class="notice">
          This series is incomplete: the archive lacks {describeMissing(series)} of {series.total}.
        </p>
      )}
      <ol class="rows compact">
        {[...series.patches, ...series.replaced].map((patch) => (
          <li>
            <span class="position">{patch.series?.position}</span>
            <a class="title" href={links.mail(patch.messageId)}>
              {patch.title || NO_SUBJECT}
            </a>
            <PatchBadges mail={patch} />
          </li>
        ))}
      </ol>
      {checks.length > 0 && [<h2>Checks</h2>, <Checks checks={checks} />]}
      {series.patches.length > 0 && [
        <h2>Apply it</h2>,
        <pre class="command">{`curl -fsS ${origin}${links.seriesMbox(series.key)} | git am`}</pre>,
        <p class="quiet">
          The <a href={links.seriesMbox(series.key)}>mbox</a> includes the review trailers that were given in
          replies.
        </p>,
        <Warnings warnings={series.warnings} />,
      ]}
      {changes.length > 0 && [
        <h2>Changes since {previous ? `v${previous.version}` : 'the previous revision'}</h2>,
        <Changes links={links} changes={changes} />,
      ]}
      {cover && [<h2>Cover letter</h2>, <MailBody analysis={cover} links={links} maxLines={COVER_LINES} />]}
    </Layout>
  );
}
