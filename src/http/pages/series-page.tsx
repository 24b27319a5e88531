import { groups } from 'd3-array';
import { isCounted } from '../../archive/read/mail-status.ts';
import type { Reviewer } from '../../archive/read/reviewers.ts';
import type { RevisionEntry, SeriesRecord } from '../../archive/read/series-record.ts';
import type { SeriesRemarks } from '../../archive/read/series-remarks.ts';
import type { HistoryEntry } from '../../archive/tracking/history-entry.ts';
import type { Analysis } from '../../patch/analyse.ts';
import { describeLines } from '../../archive/read/landing-phrases.ts';
import { describeMissing, describeSize } from '../../archive/read/series-phrases.ts';
import type { Links } from '../links.ts';
import { ApplySection } from './apply.tsx';
import { BaseFields } from './base.tsx';
import { Comparison, nameRevision, type ComparisonProps } from './comparison.tsx';
import { Badge, PatchBadges, NO_SUBJECT, Tabs, DateTime, PersonLink } from './components.tsx';
import { Dependencies } from './dependencies.tsx';
import { Layout } from './layout.tsx';
import { MailBody } from './mail-body.tsx';
import { ReplyReview } from './reply-review.tsx';
import { Field, NewerRevision, StateReason, WaitingNotice } from './standing.tsx';
import type { Applying } from './read-applying.ts';
import { MoveForm, projectQueue } from './projects.tsx';
import { SeriesChecks } from './series-checks.tsx';
import { RemarkList, RemarkTally } from './series-remarks.tsx';
import { Delegate, TriagePanel } from './triage/panel.tsx';
import { SuggestedReviewers, type Suggested } from './suggested-reviewers.tsx';
import { AuthenticityMark, SuspectNotice } from './authenticity.tsx';

const COVER_LINES = 300;

interface SeriesProps {
  links: Links;
  series: SeriesRecord;
  revisions: RevisionEntry[];
  comparison: ComparisonProps['comparison'];
  remarks: SeriesRemarks;
  reviewers: Reviewer[];
  applying: Applying;
  cover: Analysis | null;
  suggested: Suggested | null;
  history: HistoryEntry[];
  /** The projects of its lists. */
  projects: string[];
}

function Positions({ positions, series }: { positions: number[]; series: SeriesRecord }) {
  const total = series.patches.length;
  if (total <= 1) return null;
  return (
    <span class="quiet">
      {positions.length === total ? 'every patch' : `patch ${describeLines(positions)}`}
    </span>
  );
}

/** The reviews that rest on a name alone, each with the patches that it would count for. */
function findUnconfirmed({ patches }: SeriesRecord) {
  const all = patches.flatMap(({ reviews, series, lists }) =>
    reviews
      .filter((review) => review.confirmation && !isCounted(review))
      .map((review) => ({ review, lists, position: series?.position ?? 1 })),
  );
  return groups(all, ({ review }) => `${review.key} ${review.sender} ${review.email}`).flatMap(([, same]) =>
    same
      .slice(0, 1)
      .map((first) => ({ ...first, positions: [...new Set(same.map(({ position }) => position))] })),
  );
}

function SeriesFields({ links, series, reviewers }: SeriesProps) {
  const { patches, state, unclearReviews } = series;
  const unconfirmed = findUnconfirmed(series);
  const decisive = patches.find((patch) => patch.state === state) ?? series.cover;
  return (
    <dl class="facts">
      <Field name="State">
        <Badge>{state}</Badge> {decisive && <StateReason mail={decisive} links={links} />}
        {patches.some((patch) => patch.state !== state) && (
          <span class="quiet"> A series has the state of its least finished patch.</span>
        )}
      </Field>
      {series.project && (
        <Field name="Project">
          <a href={projectQueue(links, series.project)}>{series.project}</a>
        </Field>
      )}
      {series.delegate && (
        <Field name="Delegate">
          <Delegate {...(patches[0] ?? series)} links={links} />
        </Field>
      )}
      <BaseFields series={series} links={links} />
      <Dependencies series={series} links={links} />
      {reviewers.map((reviewer) => (
        <Field name={reviewer.key}>
          <PersonLink person={reviewer} links={links} />{' '}
          <Positions positions={reviewer.positions} series={series} />
        </Field>
      ))}
      {unconfirmed.map(({ review, lists, positions }) => (
        <ReplyReview review={review} lists={lists} links={links}>
          <Positions positions={positions} series={series} />
        </ReplyReview>
      ))}
      {unclearReviews.map((review) => (
        <Field name={review.key}>
          <PersonLink person={review} links={links} />{' '}
          <span class="quiet">
            for some patches. <a href={links.mail(review.source)}>The reply</a> does not say clearly which, so
            none is credited.
          </span>
        </Field>
      ))}
      {reviewers.length + unconfirmed.length + unclearReviews.length === 0 && (
        <Field name="Reviews">none</Field>
      )}
    </dl>
  );
}

function Legend() {
  return (
    <p class="quiet legend">
      R, A, T and N count a patch's Reviewed-by, Acked-by, Tested-by and Nacked-by trailers. + and − count its
      added and removed lines. CI shows its worst check, and the last mark is its state.
    </p>
  );
}

export function seriesPage(props: SeriesProps) {
  const { links, series, revisions, comparison, remarks, cover } = props;
  const title = series.title || NO_SUBJECT;
  const lists = (series.cover ?? series.patches[0])?.lists ?? [];
  return (
    <Layout title={title} links={links}>
      <h1>{title}</h1>
      <p class="meta">
        v{series.version} · {describeSize(series)} · <PersonLink person={series.from} links={links} /> ·{' '}
        <DateTime date={series.date} withTime /> · <a href={links.thread(series.key)}>Thread</a>
        <AuthenticityMark authenticity={series.authenticity} />
      </p>
      <SuspectNotice messageId={series.key} authenticity={series.authenticity} lists={lists} isSeries />
      <NewerRevision links={links} series={series} revisions={revisions} />
      <WaitingNotice links={links} series={series} />
      <SuggestedReviewers links={links} suggested={props.suggested} />
      <SeriesFields {...props} />
      <MoveForm series={series} projects={props.projects} />
      <TriagePanel series={series} id={series.key} lists={lists} history={props.history} />
      {revisions.length > 1 && (
        <Tabs
          tabs={revisions.map((revision) => ({
            label: nameRevision(revision, revisions),
            href: links.series(revision.key),
            current: revision.key === series.key,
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
            {!series.delegate && <Delegate delegate={patch.delegate} links={links} />}
            <RemarkTally remarks={remarks} patch={patch.messageId} />
            <PatchBadges mail={patch} />
          </li>
        ))}
      </ol>
      {series.patches.length > 0 && <Legend />}
      <SeriesChecks series={series} links={links} />
      <ApplySection links={links} series={series} applying={props.applying} />
      <RemarkList links={links} remarks={remarks} version={series.version} />
      <Comparison links={links} series={series} revisions={revisions} comparison={comparison} />
      {cover && [<h2>Cover letter</h2>, <MailBody analysis={cover} links={links} maxLines={COVER_LINES} />]}
    </Layout>
  );
}
